/* Extreme integers, zeros and each operator's identity are operands like any other. */
#include "support/test.h"

#include <limits.h>

enum { SPECIALS = 7, PAIRS = SPECIALS * SPECIALS };

static uint64_t special(struct rc_field field, size_t index)
{
    const unsigned bits = CHAR_BIT * field.width;
    const uint64_t top = UINT64_C(1) << (bits - 1);
    const uint64_t specials[SPECIALS] = {
        0, 1, UINT64_MAX, top, top - 1, top + 1, UINT64_C(1) << bits / 2};

    return rc_field_extend(field, specials[index % SPECIALS]);
}

static void operators_take_specials(const struct rc_case *c)
{
    const struct rc_field field = c->type->fields[0];
    const struct rc_op *op = rc_transfer_of(c).op;
    struct rc_bits values[PAIRS];
    size_t count = 0;

    for (size_t i = 0; i < PAIRS; i++) {
        const uint64_t old = special(field, i / SPECIALS);
        const uint64_t operand = special(field, i);
        const struct rc_value stored = rc_op_apply(op, c->type, &(struct rc_value){{{.bits = old}}},
                                                   &(struct rc_value){{{.bits = operand}}});
        if (!rc_overflows(op, field, old, operand))
            values[count++] = (struct rc_bits){old, operand, .stored = stored.fields[0].bits};
    }
    rc_check_chosen_values(c, values, count);
}

/* The comparand cycles through the old value, the new one, and a third. */
static void swaps_take_specials(const struct rc_case *c)
{
    const struct rc_field field = c->type->fields[0];
    struct rc_bits values[2 * PAIRS];

    for (size_t i = 0; i < RC_COUNT(values); i++) {
        const uint64_t old = special(field, i / SPECIALS);
        const uint64_t operand = special(field, i);
        const uint64_t compare = i < PAIRS ? old : special(field, i + i % 2);
        values[i] =
            (struct rc_bits){old, operand, compare, .stored = compare == old ? operand : old};
    }
    rc_check_chosen_values(c, values, RC_COUNT(values));
}

/* Those of exact width. */
#define TYPES RC_AXIS_SLICE("type", type, rc_types, 11)

static bool applies(const struct rc_case *c)
{
    return c->type->group == RC_GROUP_C_INTEGER && (!c->call->one_element || c->amount == rc_runs);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    rc_state(traits, "values=special elements=%zu", c->amount->count);
}

RC_TEST(c_special_integers,
        {
            .section = "12.3.4",
            .run = operators_take_specials,
            .describe = describe,
            .axes = {RC_AXIS_SLICE("call", call, rc_calls, RC_COMPARE_AND_SWAP), RC_FLAVOURS,
                     RC_AXIS("operator", op, rc_ops), TYPES, RC_RUNS},
            .applies = applies,
            .quick = {"call"},
            .quick_native = {"call operator run"},
        },
        {
            .name = "swap",
            .section = "12.3.4",
            .run = swaps_take_specials,
            .describe = describe,
            .fixed = {.call = &rc_calls[RC_COMPARE_AND_SWAP], .amount = rc_runs},
            .axes = {RC_FLAVOURS, TYPES},
            .applies = applies,
            .quick_native = {"flavour", "type"},
        });
