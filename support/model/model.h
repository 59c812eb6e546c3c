/* The reference model: what each operator does, in plain C, and values worth trying it on. */
#ifndef RC_MODEL_H
#define RC_MODEL_H

#include "support/model/types.h"

enum rc_op_index {
    RC_SUM,
    RC_PROD,
    RC_MAX,
    RC_MIN,
    RC_LAND,
    RC_LOR,
    RC_LXOR,
    RC_BAND,
    RC_BOR,
    RC_BXOR,
    RC_MAXLOC,
    RC_MINLOC,
    RC_REPLACE,
    RC_NO_OP,
    RC_OP_COUNT
};

struct rc_op {
    const char *name;
    const char *symbol;
    MPI_Op mpi;
    unsigned groups;
    enum rc_op_index index; /* in rc_ops */
};
extern const struct rc_op rc_ops[RC_OP_COUNT];

#define RC_OPS RC_AXIS("op", op, rc_ops)

static inline bool rc_op_takes(const struct rc_op *op, const struct rc_type *type)
{
    return (op->groups & type->group) != 0;
}

static inline bool rc_swap_takes(const struct rc_type *type)
{
    return (type->group & (RC_GROUP_C_INTEGER | RC_GROUP_FORTRAN_INTEGER | RC_GROUP_MULTI_LANGUAGE |
                           RC_GROUP_LOGICAL | RC_GROUP_BYTE)) != 0;
}

/* What a target that held `old` holds after the operator was applied with `operand`. */
struct rc_value rc_op_apply(const struct rc_op *op, const struct rc_type *type,
                            const struct rc_value *old, const struct rc_value *operand);

/* Whether the operator, on these extended integers, has a result that C or MPI leaves open. */
bool rc_overflows(const struct rc_op *op, struct rc_field field, uint64_t a, uint64_t b);

/* The first pairs of a sequence are boundary values; the rest are pseudo-random. */
enum { RC_BOUNDARY_PAIRS = 11 };

/* Pair number `index` for this seed. The result of `op` on it is exact and defined in C. */
void rc_value_pair(const struct rc_op *op, const struct rc_type *type, uint64_t seed, size_t index,
                   struct rc_value *old, struct rc_value *operand);

/* A well-mixed function of both arguments, the same on every machine. */
uint64_t rc_mix(uint64_t seed, uint64_t index);

#endif
