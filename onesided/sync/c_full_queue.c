/* A call is complete when MPI says so, even if another rank has filled its target's queue. The
 * target stays outside MPI, one rank floods it, and then a third makes a single call. */
#include "support/test.h"

#include <time.h>

struct parameters {
    const struct ending *ending;
};

enum { CALLER, FLOODER, TARGET };
enum { FLOOD = 600, ATTEMPTS = 6, HELD = 42, SENT = 43, REUSED = -1 };

/* In seconds. The target is away for three times as long. */
static const double time_to_fill_queue = 2e-3;

/* With neither function, the end of the epoch completes the call. */
static const struct ending {
    const char *name;
    int (*flush_one)(int rank, MPI_Win win);
    int (*flush_all)(MPI_Win win);
} endings[] = {
    {"at_end", NULL, NULL},
    {"flush", MPI_Win_flush, NULL},
    {"flush_all", NULL, MPI_Win_flush_all},
    {"flush_local", MPI_Win_flush_local, NULL},
    {"flush_local_all", NULL, MPI_Win_flush_local_all},
};

/* This leaves the core to the ranks that have work to do. */
static void sleep_for(double seconds)
{
    nanosleep(&(struct timespec){.tv_nsec = (long)(seconds * 1e9)}, NULL);
}

/* The first call makes sure that the lock is held, and that the connection exists. */
static struct rc_epoch lock_target(const struct rc_window *window, const struct rc_sync *sync)
{
    const struct rc_epoch epoch = {window, sync, TARGET - window->rank, 1};

    rc_epoch_enter(&epoch);
    rc_cell_fetch_op(window, TARGET, 1, MPI_SUM, 0);
    return epoch;
}

static void flood(const struct rc_window *window)
{
    static const int64_t zero = 0;
    int64_t results[FLOOD];
    const struct rc_epoch epoch = lock_target(window, &rc_syncs[RC_LOCK]);

    rc_signal(window->comm, CALLER);
    rc_await_signal(window->comm, TARGET);
    rc_signal(window->comm, CALLER);
    for (int i = 0; i < FLOOD; i++)
        RC_MPI(MPI_Fetch_and_op(&zero, &results[i], MPI_INT64_T, TARGET, rc_cell(window, TARGET, i),
                                MPI_SUM, window->win));
    RC_MPI(MPI_Win_flush(TARGET, window->win));
    rc_epoch_leave(&epoch);
}

/* Returns whether the call was made while the target was away. That is certain if less time has
 * passed since this rank sent it away than it stays away for. */
static bool make_one_call(const struct rc_case *c, const struct rc_window *window, double pause)
{
    const struct ending *ending = RC_PARAM(c, ending);
    const struct rc_epoch epoch = lock_target(window, c->sync);
    struct rc_word word = {.old = HELD, .operand = SENT};

    rc_await_signal(c->comm, FLOODER);
    const double sent_away = MPI_Wtime();
    rc_signal(c->comm, TARGET);
    rc_await_signal(c->comm, FLOODER);
    sleep_for(pause);
    const bool in_time = MPI_Wtime() - sent_away < 3 * pause;
    rc_word_call(c->call, &word, window->win, TARGET, rc_cell(window, TARGET, 0));
    if (ending->flush_one)
        RC_MPI(ending->flush_one(TARGET, window->win));
    else if (ending->flush_all)
        RC_MPI(ending->flush_all(window->win));
    else
        rc_epoch_leave(&epoch);
    if (c->call->fetches)
        RC_CHECK_EQUAL("result", word.fetched, HELD);
    *(volatile int32_t *)&word.operand = REUSED;
    if (ending != endings)
        rc_epoch_leave(&epoch);
    /* A result that comes late must still find its buffer. */
    lock_target(window, c->sync);
    RC_MPI(MPI_Win_flush(TARGET, window->win));
    rc_epoch_leave(&epoch);
    return in_time;
}

static bool attempt(const struct rc_case *c, const struct rc_window *window,
                    const struct rc_window *flooded, double pause)
{
    int32_t word = HELD;
    bool met = false;

    rc_window_store(window, c->sync, 0, &word, sizeof word);
    RC_MPI(MPI_Barrier(c->comm));
    if (c->rank == CALLER)
        met = make_one_call(c, window, pause);
    if (c->rank == FLOODER)
        flood(flooded);
    if (c->rank == TARGET) {
        rc_await_signal(c->comm, CALLER);
        rc_signal(c->comm, FLOODER);
        sleep_for(3 * pause);
    }
    met = rc_on_any_rank(c->comm, met);
    rc_window_load(window, c->sync, 0, &word, sizeof word);
    RC_CHECK_EQUAL("target", word, c->rank == TARGET && c->call->effect != RC_READS ? SENT : HELD);
    return met;
}

/* Each origin has a window of its own, so that neither waits for the other's lock. */
static void single_call_completes(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(2));
    struct rc_window flooded = rc_window_zeroed(c, RC_CELLS(FLOOD));
    bool met = false;

    for (int i = 0; i < ATTEMPTS && !met; i++)
        met = attempt(c, &window, &flooded, time_to_fill_queue * (1 << i));
    if (!met)
        rc_skip_by_chance("the call never came while its target was outside MPI");
    rc_window_close(&flooded);
    rc_window_close(&window);
}

static bool has_no_request(const struct rc_case *c)
{
    return !c->call->has_request;
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    rc_state(traits, RC_ON_WORD " queue=full finish=%s", RC_PARAM(c, ending)->name);
}

#define FULL_QUEUE                                                                           \
    .section = "12.5.4", .run = single_call_completes, .describe = describe, .min_ranks = 3, \
    .native_only = true
#define ENDINGS RC_PARAM_AXIS("ending", ending, endings)

RC_TEST(c_full_queue,
        {FULL_QUEUE, .name = "fetch", .fixed.call = &rc_calls[RC_FETCH_AND_OP],
         .axes = {RC_AXIS_SLICE("sync", sync, rc_syncs, RC_FENCE), ENDINGS}},
        {FULL_QUEUE, .name = "put",
         .fixed = {.call = &rc_calls[RC_PUT], .sync = &rc_syncs[RC_LOCK_ALL]}, .axes = {ENDINGS}},
        {FULL_QUEUE, .name = "any", .axes = {RC_FLAVOURS, RC_PASSIVE_SYNCS, ENDINGS, RC_CALLS},
         .applies = has_no_request, .full_only = true});
