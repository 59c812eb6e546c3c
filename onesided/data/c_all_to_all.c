/* Among three or more ranks, each call reaches the rank that it names, by that rank's displacement
 * unit. With two ranks, "the peer", "the last target" and "the other rank" are all the same. */
#include "support/test.h"

static const struct rc_amount lengths[] = {{"short", 4}, {"long", 2100}};

/* The ranks' windows differ in size and unit. Each rank calls all targets in rising order, and then
 * in falling order. */
static void each_target_gets_its_own(const struct rc_case *c)
{
    const size_t bytes = c->amount->count * sizeof(int32_t);
    struct rc_window window = rc_window_open(&(struct rc_window_spec){
        c->flavour, c->comm,
        .bytes = rc_sequence_bytes(2 * bytes, c->size) + (size_t)(c->rank % 3) * 4096,
        .unit = 1 << c->rank % 5});
    struct rc_sequence sequence = rc_sequence_open(rc_epoch_of(c, &window), 2 * bytes, c->seed);

    for (int round = 0; round < 2; round++) {
        rc_epoch_open(&sequence.epoch);
        for (int i = 0; i < 2 * c->size; i++)
            rc_sequence_issue(&sequence,
                              (struct rc_step){c->call, i < c->size ? i : 2 * c->size - 1 - i,
                                               .at = i < c->size ? 0 : bytes,
                                               .count = c->amount->count});
        rc_epoch_close(&sequence.epoch);
        rc_sequence_check_pending(&sequence);
    }
    rc_sequence_close(&sequence);
    rc_window_close(&window);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    if (c->flavour != &rc_flavours[RC_DYNAMIC])
        rc_state(traits, "units=unequal");
}

static bool is_legal(const struct rc_case *c)
{
    return !c->call->one_element || c->amount == lengths;
}

static const char *needs_room(const struct rc_case *c)
{
    return rc_needs_room_for_slots(c, c->amount->count * sizeof(int32_t) * 2);
}

#define ALL_TO_ALL                                                                        \
    .section = "12.3.1", .run = each_target_gets_its_own, .describe = describe,           \
    .applies = is_legal, .precondition = needs_room, .fixed.target = &rc_targets[RC_ALL], \
    .native_only = true

RC_TEST(c_all_to_all,
        {ALL_TO_ALL, .name = "three_ranks", .min_ranks = 3,
         .axes = {RC_FLAVOURS, RC_SHARING_SYNCS, RC_CALLS, RC_AXIS("length", amount, lengths)},
         .quick = {"call"}},
        {ALL_TO_ALL, .name = "four_ranks", .min_ranks = 4, .fixed.amount = lengths,
         .axes = {RC_FLAVOURS, RC_SHARING_SYNCS, RC_AXIS_SLICE("call", call, rc_calls, RC_RPUT)},
         .quick = {"sync"}},
        /* Some libraries keep ranks in a mask of 64 bits, or posts in a table of 32. This has more
         * ranks than either holds. */
        {ALL_TO_ALL, .name = "many_ranks", .min_ranks = 66, .fixed.amount = lengths,
         .axes = {RC_AXIS_SLICE("flavour", flavour, rc_flavours, RC_DYNAMIC), RC_SHARING_SYNCS,
                  RC_AXIS_SLICE("call", call, rc_calls, RC_ACCUMULATE)},
         .full_only = true});
