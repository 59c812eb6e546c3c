#include "support/model/model.h"

enum {
    INTEGERS = RC_GROUP_C_INTEGER | RC_GROUP_FORTRAN_INTEGER | RC_GROUP_MULTI_LANGUAGE,
    ORDERED = INTEGERS | RC_GROUP_FLOATING,
    ARITHMETIC = ORDERED | RC_GROUP_COMPLEX,
    LOGICAL = RC_GROUP_C_INTEGER | RC_GROUP_LOGICAL,
    BITWISE = INTEGERS | RC_GROUP_BYTE,
    ANY = ARITHMETIC | LOGICAL | BITWISE | RC_GROUP_PAIR | RC_GROUP_TEXT,
};

const struct rc_op rc_ops[] = {
    [RC_SUM] = {"sum", "SUM", MPI_SUM, ARITHMETIC, RC_SUM},
    [RC_PROD] = {"prod", "PROD", MPI_PROD, ARITHMETIC, RC_PROD},
    [RC_MAX] = {"max", "MAX", MPI_MAX, ORDERED, RC_MAX},
    [RC_MIN] = {"min", "MIN", MPI_MIN, ORDERED, RC_MIN},
    [RC_LAND] = {"land", "LAND", MPI_LAND, LOGICAL, RC_LAND},
    [RC_LOR] = {"lor", "LOR", MPI_LOR, LOGICAL, RC_LOR},
    [RC_LXOR] = {"lxor", "LXOR", MPI_LXOR, LOGICAL, RC_LXOR},
    [RC_BAND] = {"band", "BAND", MPI_BAND, BITWISE, RC_BAND},
    [RC_BOR] = {"bor", "BOR", MPI_BOR, BITWISE, RC_BOR},
    [RC_BXOR] = {"bxor", "BXOR", MPI_BXOR, BITWISE, RC_BXOR},
    [RC_MAXLOC] = {"maxloc", "MAXLOC", MPI_MAXLOC, RC_GROUP_PAIR, RC_MAXLOC},
    [RC_MINLOC] = {"minloc", "MINLOC", MPI_MINLOC, RC_GROUP_PAIR, RC_MINLOC},
    [RC_REPLACE] = {"replace", "REPLACE", MPI_REPLACE, ANY, RC_REPLACE},
    [RC_NO_OP] = {"no_op", "NO_OP", MPI_NO_OP, ANY, RC_NO_OP},
};

static bool is_less(struct rc_field field, struct rc_scalar a, struct rc_scalar b)
{
    if (field.number == RC_REAL)
        return a.real < b.real;
    return field.number == RC_SIGNED ? (int64_t)a.bits < (int64_t)b.bits : a.bits < b.bits;
}

static struct rc_scalar apply_to_scalar(enum rc_op_index op, struct rc_field field,
                                        struct rc_scalar a, struct rc_scalar b)
{
    switch (op) {
    case RC_SUM:
        return (struct rc_scalar){a.bits + b.bits, a.real + b.real};
    case RC_PROD:
        return (struct rc_scalar){a.bits * b.bits, a.real * b.real};
    case RC_MAX:
        return is_less(field, a, b) ? b : a;
    case RC_MIN:
        return is_less(field, b, a) ? b : a;
    case RC_LAND:
        return (struct rc_scalar){.bits = a.bits && b.bits};
    case RC_LOR:
        return (struct rc_scalar){.bits = a.bits || b.bits};
    case RC_LXOR:
        return (struct rc_scalar){.bits = !a.bits != !b.bits};
    case RC_BAND:
        return (struct rc_scalar){.bits = a.bits & b.bits};
    case RC_BOR:
        return (struct rc_scalar){.bits = a.bits | b.bits};
    default:
        return (struct rc_scalar){.bits = a.bits ^ b.bits};
    }
}

static struct rc_value complex_product(const struct rc_scalar *a, const struct rc_scalar *b)
{
    return (struct rc_value){{{.real = a[0].real * b[0].real - a[1].real * b[1].real},
                              {.real = a[0].real * b[1].real + a[1].real * b[0].real}}};
}

/* Equal values keep the lower index. */
static bool operand_wins(bool maximum, const struct rc_type *type, const struct rc_scalar *old,
                         const struct rc_scalar *operand)
{
    if (is_less(type->fields[0], old[0], operand[0]))
        return maximum;
    if (is_less(type->fields[0], operand[0], old[0]))
        return !maximum;
    return is_less(type->fields[1], operand[1], old[1]);
}

struct rc_value rc_op_apply(const struct rc_op *op, const struct rc_type *type,
                            const struct rc_value *old, const struct rc_value *operand)
{
    const enum rc_op_index index = (enum rc_op_index)(op - rc_ops);
    struct rc_value result = {0};

    if (index == RC_NO_OP || index == RC_REPLACE)
        return index == RC_NO_OP ? *old : *operand;
    if (index == RC_MAXLOC || index == RC_MINLOC)
        return operand_wins(index == RC_MAXLOC, type, old->fields, operand->fields) ? *operand
                                                                                    : *old;
    if (index == RC_PROD && type->group == RC_GROUP_COMPLEX)
        return complex_product(old->fields, operand->fields);
    for (size_t i = 0; i < 2 && type->fields[i].number != RC_ABSENT; i++)
        result.fields[i] =
            apply_to_scalar(index, type->fields[i], old->fields[i], operand->fields[i]);
    return result;
}
