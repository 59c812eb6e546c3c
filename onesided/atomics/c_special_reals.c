/* Infinities, NaNs, signed zeros and subnormals move bit for bit, and infinities combine as
 * they do in C. MPI does not promise that the others do, so that is advisory. */
#include "support/test.h"

#include <math.h>

static const struct special {
    uint32_t of_float;
    uint64_t of_double;
} specials[] = {
    {0x00000000, 0x0000000000000000}, /* 0 */
    {0x80000000, 0x8000000000000000}, /* -0 */
    {0x3f800000, 0x3ff0000000000000}, /* 1 */
    {0xbf800000, 0xbff0000000000000}, /* -1 */
    {0x00000001, 0x0000000000000001}, /* the least subnormal */
    {0x80800000, 0x8010000000000000}, /* the least normal, negative */
    {0x7f7fffff, 0x7fefffffffffffff}, /* the greatest */
    {0x7f800000, 0x7ff0000000000000}, /* infinity */
    {0xff800000, 0xfff0000000000000},
    {0xffc12345, 0xfff8000123456789}, /* a quiet NaN with a payload */
    {0x7f854321, 0x7ff0000987654321}, /* a signalling one */
};

/* clang-format off */
union real { float f; double d; uint32_t of_float; uint64_t of_double; };
/* clang-format on */

/* A float's sum or product, taken in double and then rounded, is the one that float gives. */
static double value_of(uint64_t bits, bool is_float)
{
    return is_float ? (union real){.of_float = (uint32_t)bits}.f
                    : (union real){.of_double = bits}.d;
}

static uint64_t bits_of(double value, bool is_float)
{
    return is_float ? (union real){.f = (float)value}.of_float : (union real){.d = value}.of_double;
}

/* Returns false where the result is the library's choice: the greater of 0 and -0, or of a NaN. */
static bool predict(const struct rc_op *op, bool is_float, struct rc_bits *bits)
{
    const double a = value_of(bits->old, is_float);
    const double b = value_of(bits->operand, is_float);

    if (op == &rc_ops[RC_REPLACE] || op == &rc_ops[RC_NO_OP]) {
        bits->stored = op == &rc_ops[RC_NO_OP] ? bits->old : bits->operand;
        return true;
    }
    if (op == &rc_ops[RC_MAX] || op == &rc_ops[RC_MIN]) {
        bits->stored = isless(a, b) == (op == &rc_ops[RC_MAX]) ? bits->operand : bits->old;
        return islessgreater(a, b);
    }
    const double exact = op == &rc_ops[RC_SUM] ? a + b : a * b;
    bits->stored = bits_of(exact, is_float);
    return true;
}

static bool is_plain(uint64_t bits, bool is_float)
{
    const double value = value_of(bits, is_float);
    return bits == 0 || isinf(value) || value == 1 || value == -1;
}

static bool is_promised(const struct rc_op *op, bool is_float, const struct rc_bits *bits)
{
    return op == &rc_ops[RC_REPLACE] || op == &rc_ops[RC_NO_OP] ||
           (is_plain(bits->old, is_float) && is_plain(bits->operand, is_float) &&
            is_plain(bits->stored, is_float));
}

static void check_specials(const struct rc_case *c, bool promised)
{
    const bool is_float = c->type->fields[0].width == sizeof(float);
    const struct rc_op *op = rc_transfer_of(c).op;
    struct rc_bits values[RC_COUNT(specials) * RC_COUNT(specials)];
    size_t count = 0;

    for (size_t i = 0; i < RC_COUNT(values); i++) {
        const struct special *old = &specials[i / RC_COUNT(specials)];
        const struct special *operand = &specials[i % RC_COUNT(specials)];
        values[count] = (struct rc_bits){
            .old = is_float ? old->of_float : old->of_double,
            .operand = is_float ? operand->of_float : operand->of_double,
        };
        if (predict(op, is_float, &values[count]) &&
            is_promised(op, is_float, &values[count]) == promised)
            count++;
    }
    rc_check_chosen_values(c, values, count);
}

static void specials_come_out_right(const struct rc_case *c)
{
    check_specials(c, true);
}

static void arithmetic_is_ieee(const struct rc_case *c)
{
    check_specials(c, false);
}

/* C leaves the complex product of infinities to the compiler. */
static bool applies(const struct rc_case *c)
{
    const bool is_complex = c->type->group == RC_GROUP_COMPLEX;

    return c->type->fields[0].number == RC_REAL && c->type->fields[0].width <= sizeof(double) &&
           c->type->group != RC_GROUP_PAIR && !(is_complex && c->op == &rc_ops[RC_PROD]) &&
           c->type < rc_type_named("cxx_bool") && c->call->effect != RC_SWAPS &&
           (!c->call->one_element || c->amount == rc_runs);
}

static bool computes(const struct rc_case *c)
{
    return c->call->effect == RC_ACCUMULATES && c->op <= &rc_ops[RC_MIN] && applies(c);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    rc_state(traits, "values=special elements=%zu", c->amount->count);
}

#define AXES                                                \
    RC_CALLS, RC_FLAVOURS, RC_AXIS("operator", op, rc_ops), \
        RC_AXIS_SLICE("type", type, rc_types + RC_DOUBLE, RC_TYPE_COUNT - RC_DOUBLE), RC_RUNS

RC_TEST(c_special_reals,
        {
            .section = "12.3.4",
            .run = specials_come_out_right,
            .describe = describe,
            .axes = {AXES},
            .applies = applies,
            .quick = {"call"},
            .quick_native = {"call operator type", "call operator run"},
        },
        {
            .name = "ieee",
            .section = "6.9.2",
            .run = arithmetic_is_ieee,
            .describe = describe,
            .axes = {AXES},
            .applies = computes,
            .quick_native = {"call operator"},
            .advisory = true,
        });
