/* The part of model.h that chooses values which tell near misses apart. */
#include "support/model/model.h"

#include <float.h>
#include <limits.h>

/* The finaliser of SplitMix64. */
uint64_t rc_mix(uint64_t seed, uint64_t index)
{
    uint64_t z = seed + (index + 1) * 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

/* Signed overflow is undefined in C, and 16-bit unsigned operands are multiplied as int. Whether
 * narrow unsigned sums wrap is disputed, and left to an advisory case. */
bool rc_overflows(const struct rc_op *op, struct rc_field field, uint64_t a, uint64_t b)
{
    int64_t exact = 0;

    if (op == &rc_ops[RC_PROD] && field.number == RC_UNSIGNED && field.width < sizeof(int))
        return a * b > INT_MAX;
    if (op == &rc_ops[RC_SUM] && field.number == RC_UNSIGNED && field.width < sizeof(int))
        return rc_field_extend(field, a + b) != a + b;
    if (field.number != RC_SIGNED)
        return false;
    if (op == &rc_ops[RC_SUM] && __builtin_add_overflow((int64_t)a, (int64_t)b, &exact))
        return true;
    if (op == &rc_ops[RC_PROD] && __builtin_mul_overflow((int64_t)a, (int64_t)b, &exact))
        return true;
    return rc_field_extend(field, (uint64_t)exact) != (uint64_t)exact;
}

static void integer_pair(const struct rc_op *op, struct rc_field field, size_t kind,
                         const uint64_t random[2], uint64_t *old, uint64_t *operand)
{
    const unsigned bits = CHAR_BIT * field.width;
    const uint64_t top = UINT64_C(1) << (bits - 1);
    const uint64_t small = 2 + random[0] % 29;
    const uint64_t pairs[RC_BOUNDARY_PAIRS][2] = {
        {0x60, 3},
        {top | random[1], small}, /* signed or unsigned comparison */
        {small, top | random[1]},
        {0, small},
        {small, 0},
        {top >> 1, 2}, /* both true, with no bit in common and none in the low half */
        {(UINT64_C(1) << (bits / 2)) - 1, 1}, /* a carry into the high half */
        {UINT64_MAX, UINT64_MAX},
        {0, 0},
        {top, top - 1},
        {random[0], random[1]},
    };

    *old = rc_field_extend(field, pairs[kind][0]);
    *operand = rc_field_extend(field, pairs[kind][1]);
    for (bool shrink_old = false; rc_overflows(op, field, *old, *operand);
         shrink_old = !shrink_old) {
        uint64_t *shrunk = shrink_old ? old : operand;
        *shrunk = (uint64_t)((int64_t)*shrunk / 4);
    }
}

/* A positive multiple of 1/16 that needs all of `bits` significant bits. */
static long double exact_real(uint64_t random, int bits)
{
    return (long double)((random >> (64 - bits)) | UINT64_C(1) << (bits - 1) | 1) / 16;
}

static void real_pair(const struct rc_op *op, struct rc_field field, size_t kind,
                      const uint64_t random[2], long double *old, long double *operand)
{
    const int widest = LDBL_MANT_DIG <= 64 ? LDBL_MANT_DIG : (int)sizeof *random * CHAR_BIT;
    const int digits = field.width == sizeof(float)    ? FLT_MANT_DIG
                       : field.width == sizeof(double) ? DBL_MANT_DIG
                                                       : widest;
    const int bits = op == &rc_ops[RC_PROD] ? (digits - 2) / 2 : digits - 2;
    const long double a = exact_real(random[0], bits);
    const long double b = exact_real(random[1], bits);
    const long double pairs[RC_BOUNDARY_PAIRS][2] = {
        {96, 3},
        {-a, b},
        {a, -b},
        {0, b},
        {a, 0},
        {-a, -b}, /* ordered the other way round if compared as integers */
        {-b, -a},
        {a, a},
        {a * 0x1p40L, b * 0x1p40L},
        {a * 0x1p-40L, -b * 0x1p-40L},
        {random[0] & 1 ? a : -a, random[1] & 1 ? b : -b},
    };

    *old = pairs[kind][0];
    *operand = pairs[kind][1];
}

static void field_pair(const struct rc_op *op, struct rc_field field, size_t kind, uint64_t seed,
                       struct rc_scalar *old, struct rc_scalar *operand)
{
    const uint64_t random[2] = {rc_mix(seed, 0), rc_mix(seed, 1)};

    if (field.number == RC_REAL) {
        real_pair(op, field, kind, random, &old->real, &operand->real);
    } else if (field.number == RC_TRUTH && kind == RC_BOUNDARY_PAIRS - 1) {
        old->bits = random[0] & 1;
        operand->bits = random[1] & 1;
    } else {
        integer_pair(op, field, kind, random, &old->bits, &operand->bits);
    }
}

/* Ties are tried with the lower index on either side. */
static void add_indices(size_t kind, uint64_t seed, struct rc_value *old, struct rc_value *operand)
{
    const uint64_t low = rc_mix(seed, 2) % 70000;
    const uint64_t high = low + 1 + rc_mix(seed, 3) % 70000;
    const bool old_is_low = kind % 2 == 0;

    if (kind == 7 || kind == 8)
        operand->fields[0] = old->fields[0];
    old->fields[1].bits = old_is_low ? low : high;
    operand->fields[1].bits = old_is_low ? high : low;
    old->fields[1].real = (long double)old->fields[1].bits;
    operand->fields[1].real = (long double)operand->fields[1].bits;
}

void rc_value_pair(const struct rc_op *op, const struct rc_type *type, uint64_t seed, size_t index,
                   struct rc_value *old, struct rc_value *operand)
{
    /* The boundary values come twice: once for the calls of one element, and once inside a longer
     * call. */
    const size_t kind =
        index < 2 * (size_t)RC_BOUNDARY_PAIRS ? index % RC_BOUNDARY_PAIRS : RC_BOUNDARY_PAIRS - 1;

    seed = rc_mix(seed, index);
    *old = *operand = (struct rc_value){0};
    field_pair(op, type->fields[0], kind, seed, &old->fields[0], &operand->fields[0]);
    if (type->group == RC_GROUP_COMPLEX)
        field_pair(op, type->fields[1], kind, ~seed, &old->fields[1], &operand->fields[1]);
    if (type->group == RC_GROUP_PAIR)
        add_indices(kind, seed, old, operand);
}
