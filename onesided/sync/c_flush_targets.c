/* With calls under way to several targets, completing one target completes all calls to it, and
 * leaves the others to be completed in their turn. */
#include "support/test.h"

struct parameters {
    const struct way *way;
    const struct order *order;
};

enum { ROUNDS = 3 };

static const struct way {
    const char *name;
} ways[] = {{"flush"}, {"flush_local"}, {"unlock"}};
enum { FLUSH, FLUSH_LOCAL, UNLOCK };

static const struct order {
    const char *name;
    bool backwards;
    bool ends_with_all; /* only one target is completed by itself, and then all at once */
} orders[] = {{"forwards", false, false},
              {"backwards", true, false},
              {"first_then_all", false, true},
              {"last_then_all", true, true}};

static const struct rc_amount lengths[] = {{"short", 2}, {"long", 2100}};

static void complete_target(const struct way *way, struct rc_sequence *sequence, int target)
{
    const int rank = rc_epoch_target(&sequence->epoch, target);
    MPI_Win win = sequence->epoch.window->win;

    if (way == &ways[FLUSH])
        RC_MPI(MPI_Win_flush(rank, win));
    else if (way == &ways[FLUSH_LOCAL])
        RC_MPI(MPI_Win_flush_local(rank, win));
    else
        RC_MPI(MPI_Win_unlock(rank, win));
    rc_sequence_check_calls_to(sequence, target);
    /* MPI_Win_sync, which the check of the window needs, belongs in an epoch. */
    if (way == &ways[UNLOCK])
        RC_MPI(MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, win));
    if (way != &ways[FLUSH_LOCAL])
        rc_sequence_check_flushed(sequence, target);
}

static void complete_all(struct rc_sequence *sequence)
{
    RC_MPI(MPI_Win_flush_all(sequence->epoch.window->win));
    rc_sequence_check_pending(sequence);
    for (int target = 0; target < sequence->epoch.count; target++)
        rc_sequence_check_flushed(sequence, target);
}

static void targets_complete_one_by_one(const struct rc_case *c)
{
    const struct order *order = RC_PARAM(c, order);
    const size_t bytes = c->amount->count * sizeof(int32_t);
    struct rc_sequence sequence = rc_sequence_of(c, bytes * 2 * ROUNDS);

    rc_epoch_open(&sequence.epoch);
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t call = 2 * round; call < 2 * round + 2; call++)
            for (int target = 0; target < c->size; target++)
                rc_sequence_issue(&sequence, (struct rc_step){c->call, target, .at = call * bytes,
                                                              .count = c->amount->count});
        for (int i = 0; i < (order->ends_with_all ? 1 : c->size); i++)
            complete_target(RC_PARAM(c, way), &sequence, order->backwards ? c->size - 1 - i : i);
        if (order->ends_with_all)
            complete_all(&sequence);
        rc_sequence_check_pending(&sequence);
    }
    rc_epoch_close(&sequence.epoch);
    rc_sequence_close(&sequence);
}

static bool is_legal(const struct rc_case *c)
{
    return (RC_PARAM(c, way) != &ways[UNLOCK] || c->sync->mode == RC_LOCK_SHARED) &&
           (!c->call->one_element || c->amount == lengths);
}

static const char *needs_room(const struct rc_case *c)
{
    return rc_needs_room_for_slots(c, c->amount->count * sizeof(int32_t) * 2 * ROUNDS);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    const struct way *way = RC_PARAM(c, way);

    rc_state(traits, "completes=one_target finish=%s%s",
             way == &ways[UNLOCK] ? "at_end" : way->name,
             RC_PARAM(c, order)->ends_with_all ? " finish=flush_all" : "");
}

#define CLAIM                                                                             \
    .section = "12.5.4", .run = targets_complete_one_by_one, .describe = describe,        \
    .fixed.target = &rc_targets[RC_ALL], .applies = is_legal, .precondition = needs_room, \
    .axes = {RC_FLAVOURS,                                                                 \
             RC_AXIS_SLICE("sync", sync, rc_syncs + RC_LOCK_SHARED, 2),                   \
             RC_PARAM_AXIS("way", way, ways),                                             \
             RC_PARAM_AXIS("order", order, orders),                                       \
             RC_CALLS,                                                                    \
             RC_AXIS("length", amount, lengths)}

RC_TEST(c_flush_targets,
        {CLAIM, .quick = {"way order"}, .covered = {"sync way order call:3", "way order call"}},
        {CLAIM, .name = "three_ranks", .min_ranks = 3, .native_only = true, .quick = {""},
         .covered = {"sync way order", "way call:3 order:2"}});
