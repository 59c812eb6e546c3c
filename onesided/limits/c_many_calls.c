/* One epoch can hold hundreds of thousands of calls, which is more than a library may have requests
 * for. Only the first rank makes them. */
#include "support/test.h"

enum { CALLS = 300000, CALLS_BETWEEN_LOOKS = 2048 };

static void all_calls_complete(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, rc_sequence_bytes(RC_INTS(CALLS), 1));
    struct rc_sequence sequence = rc_sequence_open(rc_epoch_of(c, &window), window.bytes, c->seed);
    const uint64_t ceiling = rc_memory_ceiling(c);
    bool cut_short = false;

    rc_expect_slow_calls();
    rc_epoch_open(&sequence.epoch);
    for (size_t i = 0; c->rank == 0 && i < CALLS && !cut_short; i++) {
        rc_sequence_issue(&sequence, (struct rc_step){c->call, .at = RC_INTS(i)});
        cut_short = i % CALLS_BETWEEN_LOOKS == 0 && rc_resident_bytes() > ceiling;
    }
    rc_epoch_close(&sequence.epoch);
    rc_sequence_close(&sequence);
    rc_window_close(&window);
    if (rc_on_any_rank(c->comm, cut_short))
        rc_skip_after_all("the library needs too much memory for so many calls");
}

static bool has_no_request(const struct rc_case *c)
{
    return !c->call->has_request;
}

#define FLOOD                                                                                \
    .section = "12.3", .run = all_calls_complete, .traits = "elements=1 outstanding=300000", \
    .min_ranks = 2, .native_only = true

/* On an allocated window, the libraries that wait for each accumulate use shared memory. */
RC_TEST(c_many_calls,
        {FLOOD, .name = "accumulates",
         .fixed = {.flavour = &rc_flavours[RC_ALLOCATE],
                   .sync = &rc_syncs[RC_FENCE],
                   .call = &rc_calls[RC_ACCUMULATE]}},
        {FLOOD, .name = "any",
         .axes = {RC_AXIS_SLICE("sync", sync, rc_syncs + RC_LOCK_ALL, 3),
                  RC_AXIS_SLICE("call", call, rc_calls, RC_COMPARE_AND_SWAP)},
         .applies = has_no_request, .full_only = true});
