/* A window works on after more calls, flushes, requests and epochs than 8 or 16 bits can count.
 * Each call has an element of its own, so one that is lost or late shows. */
#include "support/test.h"

struct parameters {
    const struct counter *counter;
    const struct loop *loop;
};

enum { PAST_8_BITS = 530, PAST_16_BITS = 66000, BATCH = 100 };

/* What the case repeats until a counter in the library could overflow. That decides how each round
 * ends. */
static const struct counter {
    const char *name;
    const char *finish;
} counters[] = {{"calls", "at_end"}, {"batches", "flush"},       {"epochs", "at_end"},
                {"flush", "flush"},  {"flush_all", "flush_all"}, {"flush_local", "flush_local"},
                {"requests", "wait"}};
enum { CALLS, BATCHES, EPOCHS, FLUSH, FLUSH_ALL, FLUSH_LOCAL, REQUESTS };

static void end_round(struct rc_sequence *sequence, ptrdiff_t counter, size_t round)
{
    const int target = rc_epoch_target(&sequence->epoch, 0);
    MPI_Win win = sequence->epoch.window->win;

    if (counter == CALLS || (counter == BATCHES && round % BATCH != 0))
        return;
    if (counter == EPOCHS)
        rc_epoch_leave(&sequence->epoch);
    else if (counter == FLUSH_ALL)
        RC_MPI(MPI_Win_flush_all(win));
    else if (counter == FLUSH_LOCAL)
        RC_MPI(MPI_Win_flush_local(target, win));
    else if (counter == REQUESTS)
        RC_MPI(MPI_Wait(sequence->requests, MPI_STATUS_IGNORE));
    else
        RC_MPI(MPI_Win_flush(target, win));
    rc_sequence_check_pending(sequence);
    if (counter == EPOCHS)
        rc_epoch_enter(&sequence->epoch);
}

static void run_rounds(const struct rc_case *c, const struct rc_call *call, ptrdiff_t counter,
                       size_t rounds)
{
    struct rc_window window = rc_window_zeroed(c, rc_sequence_bytes(rounds * sizeof(int32_t), 1));
    struct rc_sequence sequence = rc_sequence_open(rc_epoch_of(c, &window), window.bytes, c->seed);

    /* One closing call completes them all. */
    if (counter == CALLS)
        rc_expect_slow_calls();
    rc_epoch_open(&sequence.epoch);
    for (size_t round = 1; round <= rounds; round++) {
        rc_sequence_issue(&sequence, (struct rc_step){call, .at = (round - 1) * sizeof(int32_t)});
        end_round(&sequence, counter, round);
    }
    rc_epoch_close(&sequence.epoch);
    rc_sequence_close(&sequence);
    rc_window_close(&window);
}

static void outlasts_8_bits(const struct rc_case *c)
{
    run_rounds(c, c->call, RC_PARAM(c, counter) - counters, PAST_8_BITS);
}

static void outlasts_16_bits(const struct rc_case *c)
{
    run_rounds(c, c->call, RC_PARAM(c, counter) - counters, PAST_16_BITS);
}

static bool counter_fits(const struct rc_case *c)
{
    const ptrdiff_t counter = RC_PARAM(c, counter) - counters;

    return (counter == EPOCHS || rc_sync_is_passive(c->sync)) &&
           (counter != REQUESTS || c->call->has_request);
}

/* A few loops for the quick level. Those that wait for the target in every round are on shared
 * memory, where that is cheap; the full level has them on other windows. */
static const struct loop {
    const char *name;
    int counter;
    enum rc_mode mode;
    int call;
} loops[] = {
    {"puts", CALLS, RC_LOCK_ALL, RC_PUT},
    {"accumulates", CALLS, RC_FENCE, RC_ACCUMULATE},
    {"gets", BATCHES, RC_LOCK, RC_GET},
    {"unflushed_gets", CALLS, RC_LOCK, RC_GET},
    {"requests", REQUESTS, RC_LOCK_ALL, RC_RPUT},
    {"fetches", FLUSH, RC_LOCK_ALL, RC_FETCH_AND_OP},
    {"flushes", FLUSH, RC_LOCK_ALL, RC_PUT},
    {"locks", EPOCHS, RC_LOCK, RC_PUT},
    {"fences", EPOCHS, RC_FENCE, RC_PUT},
    {"posts", EPOCHS, RC_PSCW, RC_PUT},
    {"shared_locks", EPOCHS, RC_LOCK_SHARED, RC_PUT},
    {"lock_alls", EPOCHS, RC_LOCK_ALL, RC_PUT},
};

static bool has_its_flavour(const struct rc_case *c)
{
    const struct loop *loop = RC_PARAM(c, loop);
    const bool waits = loop->counter == FLUSH || loop->counter == EPOCHS ||
                       (loop->counter == CALLS && loop->call == RC_GET);

    return c->flavour == &rc_flavours[waits ? RC_SHARED : RC_CREATE];
}

static void loop_outlasts_16_bits(const struct rc_case *c)
{
    const struct loop *loop = RC_PARAM(c, loop);
    struct rc_case own = *c;

    own.sync = &rc_syncs[loop->mode];
    run_rounds(&own, &rc_calls[loop->call], loop->counter, PAST_16_BITS);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    rc_state(traits, "elements=1 finish=%s", RC_PARAM(c, counter)->finish);
}

static void describe_loop(const struct rc_case *c, struct rc_traits *traits)
{
    const struct loop *loop = RC_PARAM(c, loop);
    const int outstanding = loop->counter == CALLS     ? PAST_16_BITS
                            : loop->counter == BATCHES ? BATCH
                                                       : 1;

    rc_state(traits, "call=%s sync=%s elements=1 finish=%s outstanding=%d rounds=%d",
             rc_calls[loop->call].name, rc_syncs[loop->mode].name, counters[loop->counter].finish,
             outstanding, PAST_16_BITS);
}

#define EVERY_COUNTER                                                                           \
    .section = "12.5", .describe = describe, .applies = counter_fits, .native_only = true,      \
    .axes = {RC_FLAVOURS, RC_SYNCS,                                                             \
             RC_PARAM_AXIS_SLICE("counted", counter, counters + EPOCHS, REQUESTS + 1 - EPOCHS), \
             RC_CALLS}

RC_TEST(c_long_lives,
        {EVERY_COUNTER, .name = "8_bits", .run = outlasts_8_bits, .traits = "rounds=530",
         .quick = {"sync counted:1 call:2"}},
        {
            .name = "16_bits",
            .section = "12.5",
            .run = loop_outlasts_16_bits,
            .describe = describe_loop,
            .axes = {RC_FLAVOURS, RC_PARAM_AXIS("life", loop, loops)},
            .applies = has_its_flavour,
            .native_only = true,
        },
        {
            .name = "16_bits_nightly",
            .section = "12.5",
            .run = outlasts_16_bits,
            .traits = "rounds=66000",
            .describe = describe,
            .axes = {RC_AXIS_SLICE("flavour", flavour, rc_flavours, RC_DYNAMIC), RC_SYNCS,
                     RC_PARAM_AXIS_SLICE("counted", counter, counters + EPOCHS,
                                         FLUSH_LOCAL + 1 - EPOCHS),
                     RC_AXIS_SLICE("call", call, rc_calls + RC_GET_ACCUMULATE, 1)},
            .applies = counter_fits,
            .full_only = true,
            .native_only = true,
        });
