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

RC_TEST(c_layouts,
        {
            .run = rc_check_placed_transfer,
            .axes = {RC_BULK_CALLS, RC_FLAVOURS, RC_SYNCS, RC_PLACEMENTS, RC_PLACED_LAYOUTS,
                     RC_AMOUNTS},
            .applies = rc_placement_is_legal,
            .quick = {"call side layout"},
            .quick_native = {"call flavour layout", "call layout amount", "call side amount",
                             "call sync side"},
        },
        {
            .name = "types",
            .run = rc_check_placed_transfer,
            .fixed.target_layout = &rc_layouts[RC_VECTOR],
            .axes = {RC_BULK_CALLS, RC_FLAVOURS, RC_TARGETS, RC_PLACEMENTS, RC_SAMPLE_TYPES,
                     RC_AMOUNTS},
            .applies = rc_placement_is_legal,
            .quick = {"call type"},
            .quick_native = {"call side type", "call type amount", "call flavour side",
                             "call target side"},
        },
        {
            .name = "operators",
            .run = rc_check_placed_transfer,
            .fixed.target_layout = &rc_layouts[RC_VECTOR],
            .axes = {RC_AXIS_SLICE("call", call, rc_calls + RC_ACCUMULATE, 2), RC_PLACEMENTS,
                     RC_OPS, RC_SAMPLE_TYPES},
            .applies = rc_placement_is_legal,
            .quick_native = {"call op type"},
        },
        {
            .name = "mixed",
            .run = rc_check_transfer,
            .axes = {RC_BULK_CALLS, RC_LAYOUTS("origin", origin_layout),
                     RC_LAYOUTS("target", target_layout), RC_LAYOUTS("result", result_layout)},
            .applies = layouts_are_used,
            .quick_native = {"origin target"},
        });
