/* Two threads can make calls to one target at the same instant, a window's first calls included.
 * The target mostly sleeps, so that each thread has a core even on a small node. */
#include "support/test.h"

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

struct parameters {
    const struct second_call *second_call;
};

enum { THREADS = 2, CALLS = 16, ORIGIN = 1, LONGEST_HEAD_START = 3000 };

/* What the second thread does, while the first puts. */
static const struct second_call {
    const char *name;
    bool accumulates;
} second_calls[] = {{"put", false}, {"accumulate", true}};

struct racer {
    struct rc_thread thread;
    const struct rc_window *window;
    atomic_int *ready;
    int64_t value;
    int first_cell;
    int delay;
    bool accumulates;
};

static void race(void *argument)
{
    const struct racer *racer = argument;
    const struct rc_window *window = racer->window;

    for (++*racer->ready; *racer->ready < THREADS;)
        sched_yield();
    for (int spins = 0; spins < racer->delay; spins++)
        (void)atomic_load(racer->ready);
    for (int cell = racer->first_cell; cell < racer->first_cell + CALLS; cell++) {
        if (racer->accumulates)
            RC_MPI(MPI_Accumulate(&racer->value, 1, MPI_INT64_T, 0, rc_cell(window, 0, cell), 1,
                                  MPI_INT64_T, MPI_REPLACE, window->win));
        else
            RC_MPI(MPI_Put(&racer->value, 1, MPI_INT64_T, 0, rc_cell(window, 0, cell), 1,
                           MPI_INT64_T, window->win));
    }
}

/* The second thread's head start varies, since a library may be open to the race for mere
 * nanoseconds. */
static void race_in_an_epoch(const struct second_call *second_call, const struct rc_window *window,
                             int round)
{
    atomic_int ready = 0;
    struct racer first = {.window = window, .ready = &ready, .value = round};
    struct racer second = first;

    first.delay = round * 997 % LONGEST_HEAD_START;
    second.first_cell = CALLS;
    second.accumulates = second_call->accumulates;
    RC_MPI(MPI_Win_lock_all(0, window->win));
    rc_thread_start(&second.thread, race, &second);
    race(&first);
    rc_thread_join(&second.thread);
    RC_MPI(MPI_Win_unlock_all(window->win));
}

static void doze_until_all_are_done(MPI_Comm comm)
{
    MPI_Request request;

    RC_MPI(MPI_Ibarrier(comm, &request));
    for (int done = 0; !done; usleep(1))
        for (int polls = 0; !done && polls < 20; polls++)
            RC_MPI_POLL(MPI_Test(&request, &done, MPI_STATUS_IGNORE));
}

static void all_calls_arrive(const struct rc_case *c)
{
    for (int round = 1; round <= rc_rounds(10, 300); round++) {
        struct rc_window window = rc_window_zeroed(c, RC_CELLS(THREADS * CALLS));
        int64_t cells[THREADS * CALLS];
        if (c->rank == ORIGIN)
            race_in_an_epoch(RC_PARAM(c, second_call), &window, round);
        doze_until_all_are_done(c->comm);
        rc_window_load(&window, c->sync, 0, cells, sizeof cells);
        for (size_t i = 0; i < RC_COUNT(cells); i++)
            RC_CHECK_EQUAL("target", cells[i], c->rank == 0 ? round : 0);
        rc_window_close(&window);
    }
}

/* The accumulates are long, so that those of the two threads overlap. */
enum { SUM_CELLS = 4096, SUMS = 200 };

static void add_to_own_rank(void *argument)
{
    const struct racer *racer = argument;
    const struct rc_window *window = racer->window;
    int64_t *ones = rc_alloc(SUM_CELLS, sizeof *ones);

    for (int i = 0; i < SUM_CELLS; i++)
        ones[i] = 1;
    for (++*racer->ready; *racer->ready < THREADS;)
        sched_yield();
    for (int i = 0; i < SUMS; i++)
        RC_MPI(MPI_Accumulate(ones, SUM_CELLS, MPI_INT64_T, ORIGIN, rc_cell(window, ORIGIN, 0),
                              SUM_CELLS, MPI_INT64_T, MPI_SUM, window->win));
    RC_MPI(MPI_Win_flush(ORIGIN, window->win));
    free(ones);
}

/* A library can apply an accumulate to its own rank directly, and then has to keep its threads
 * apart itself. */
static void no_own_sum_is_lost(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(SUM_CELLS));
    int64_t *cells = rc_alloc(SUM_CELLS, sizeof *cells);
    atomic_int ready = 0;
    struct racer first = {.window = &window, .ready = &ready};
    struct racer second = first;

    if (c->rank == ORIGIN) {
        RC_MPI(MPI_Win_lock_all(0, window.win));
        rc_thread_start(&second.thread, add_to_own_rank, &second);
        add_to_own_rank(&first);
        rc_thread_join(&second.thread);
        RC_MPI(MPI_Win_unlock_all(window.win));
    }
    doze_until_all_are_done(c->comm);
    rc_window_load(&window, c->sync, 0, cells, window.bytes);
    for (int i = 0; i < SUM_CELLS; i++)
        RC_CHECK_EQUAL("atomicity", cells[i], c->rank == ORIGIN ? THREADS * SUMS : 0);
    free(cells);
    rc_window_close(&window);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    const struct second_call *second_call = RC_PARAM(c, second_call);

    rc_state(traits, "call=put threads=one_window outstanding=%d" RC_ON_CELL, THREADS * CALLS);
    if (second_call->accumulates)
        rc_state(traits, "+ call=accumulate op=replace threads=one_window" RC_ON_CELL);
}

RC_THREADS_TEST(c_thread_races,
                {
                    .section = "11.6.1",
                    .run = all_calls_arrive,
                    .describe = describe,
                    .axes = {RC_AXIS_SLICE("flavour", flavour, rc_flavours, RC_SHARED),
                             RC_PARAM_AXIS("rival", second_call, second_calls)},
                    .fixed = {.sync = &rc_syncs[RC_LOCK_ALL]},
                    .min_ranks = 2,
                    .native_only = true,
                },
                {
                    .name = "own_rank",
                    .section = "12.7.1",
                    .run = no_own_sum_is_lost,
                    .traits = "call=accumulate type=int64 elements=4096 target=self finish=flush "
                              "threads=one_window contended=yes",
                    .axes = {RC_FLAVOURS},
                    .fixed = {.sync = &rc_syncs[RC_LOCK_ALL]},
                    .min_ranks = 2,
                    .native_only = true,
                });
