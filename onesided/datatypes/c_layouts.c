/* Derived datatypes at the origin, target and result place every element, and leave the gaps. */
#include "support/test.h"

/* A get has no origin data, and calls that do not fetch have no result. */
static bool layouts_are_used(const struct rc_case *c)
{
    const bool has_origin = c->call->effect != RC_READS;

    return !c->target_layout->absolute && (has_origin || c->origin_layout == rc_layouts) &&
           (c->call->fetches || c->result_layout == rc_layouts) && !c->call->has_request &&
           (c->origin_layout == rc_layouts || c->result_layout == rc_layouts ||
            c->target_layout == &rc_layouts[RC_VECTOR]);
}

/* Here `count` is a multiple of the fewest elements that the layout can have. */
static const struct rc_amount multiples[] = {{"least", 1}, {"twice", 2}, {"thrice", 3}};

static size_t small_count(const struct rc_case *c)
{
    return c->amount->count * c->target_layout->recipe->granule;
}

static void small_layouts_place_elements(const struct rc_case *c)
{
    struct rc_transfer transfer = rc_placed_transfer_of(c);

    transfer.count = small_count(c);
    rc_transfer_check_case(&transfer, c);
}

static void describe_small(const struct rc_case *c, struct rc_traits *traits)
{
    rc_state(traits, "elements=%zu", small_count(c));
}

/* Multiples of every layout's granule. */
static const struct rc_amount rare_amounts[] = {{"few", 192}, {"many", 4224}};

RC_TEST(
    c_layouts,
    {
        .section = "12.3",
        .run = rc_check_placed_transfer,
        .axes = {RC_BULK_CALLS, RC_FLAVOURS, RC_SYNCS, RC_PLACEMENTS, RC_PLACED_LAYOUTS,
                 RC_AMOUNTS},
        .applies = rc_placement_is_legal,
        .quick = {"call side layout"},
        .quick_native = {"call flavour layout", "call layout amount:2", "call:2 layout amount",
                         "call side amount:2", "call:4 side amount", "call sync side"},
    },
    {
        .name = "types",
        .section = "12.3",
        .run = rc_check_placed_transfer,
        .fixed.target_layout = &rc_layouts[RC_VECTOR],
        .axes = {RC_BULK_CALLS, RC_FLAVOURS, RC_TARGETS, RC_PLACEMENTS, RC_SAMPLE_TYPES,
                 RC_AMOUNTS},
        .applies = rc_placement_is_legal,
        .quick = {"call type"},
        .quick_native = {"call side type", "call type amount:2", "call:2 type amount",
                         "call flavour side", "call target side"},
    },
    {
        .name = "operators",
        .section = "12.3.4",
        .run = rc_check_placed_transfer,
        .fixed.target_layout = &rc_layouts[RC_VECTOR],
        .axes = {RC_AXIS_SLICE("call", call, rc_calls + RC_ACCUMULATE, 2), RC_PLACEMENTS, RC_OPS,
                 RC_SAMPLE_TYPES},
        .applies = rc_placement_is_legal,
        .quick_native = {"call op type"},
    },
    {
        .name = "mixed",
        .section = "12.3",
        .run = rc_check_transfer,
        .axes = {RC_BULK_CALLS, RC_LAYOUTS("origin", origin_layout),
                 RC_LAYOUTS("target", target_layout), RC_LAYOUTS("result", result_layout)},
        .applies = layouts_are_used,
        .quick_native = {"origin target"},
    },
    {
        .name = "small",
        .section = "12.3",
        .run = small_layouts_place_elements,
        .describe = describe_small,
        .axes = {RC_BULK_CALLS, RC_FLAVOURS, RC_PLACEMENTS,
                 RC_AXIS_SLICE("layout", target_layout, rc_layouts + 1, RC_COUNT(rc_layouts) - 1),
                 RC_AXIS("amount", amount, multiples)},
        .applies = rc_placement_is_legal,
        .quick_native = {"call layout"},
    },
    {
        .name = "rare",
        .section = "12.3",
        .run = rc_check_placed_transfer,
        .axes = {RC_BULK_CALLS, RC_FLAVOURS, RC_PLACEMENTS,
                 RC_RARE_LAYOUTS("layout", target_layout), RC_AXIS("amount", amount, rare_amounts)},
        .applies = rc_placement_is_legal,
        .quick = {"layout"},
        .quick_native = {"call layout"},
    });
