/* Threads can communicate through one window at once, or each through its own. */
#include "support/test.h"

enum { THREADS = 3, COUNTER = THREADS };

struct worker {
    struct rc_thread thread;
    const struct rc_window *window;
    int index;
    int target;
    bool locks; /* the window is the thread's own, and it opens its epochs itself */
    int64_t tickets;
};

static int rounds(void)
{
    return rc_rounds(20, 500);
}

static void work(void *argument)
{
    struct worker *w = argument;

    for (int round = 1; round <= rounds(); round++) {
        if (w->locks)
            RC_MPI(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w->target, 0, w->window->win));
        rc_cell_put(w->window, w->target, w->index, 100 * round + w->index);
        RC_CHECK_EQUAL("result", rc_cell_get(w->window, w->target, w->index),
                       100 * round + w->index);
        w->tickets += rc_cell_fetch_op(w->window, w->target, COUNTER, MPI_SUM, 1);
        if (w->locks)
            RC_MPI(MPI_Win_unlock(w->target, w->window->win));
    }
}

/* Returns the sum of all tickets drawn. */
static int64_t run_workers(const struct rc_case *c, const struct rc_window *windows, bool one_each)
{
    struct worker workers[THREADS];
    int64_t tickets = 0;

    for (int i = 0; i < THREADS; i++) {
        workers[i] = (struct worker){.window = &windows[one_each ? i : 0],
                                     .index = i,
                                     .target = (c->rank + 1) % c->size,
                                     .locks = one_each};
        rc_thread_start(&workers[i].thread, work, &workers[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        rc_thread_join(&workers[i].thread);
        tickets += workers[i].tickets;
    }
    return tickets;
}

static void threads_share_an_epoch(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(THREADS + 1));
    const struct rc_epoch epoch = rc_epoch_of(c, &window);
    const int64_t draws = (int64_t)THREADS * rounds();

    rc_epoch_open(&epoch);
    RC_CHECK_EQUAL("atomicity", run_workers(c, &window, false), draws * (draws - 1) / 2);
    rc_epoch_close(&epoch);
    RC_CHECK_EQUAL("atomicity", rc_cell_own(&window, c->sync, COUNTER), draws);
    rc_window_close(&window);
}

static void threads_have_a_window_each(const struct rc_case *c)
{
    struct rc_window windows[THREADS];

    for (int i = 0; i < THREADS; i++)
        windows[i] = rc_window_zeroed(c, RC_CELLS(THREADS + 1));
    run_workers(c, windows, true);
    RC_MPI(MPI_Barrier(c->comm));
    for (int i = 0; i < THREADS; i++) {
        RC_CHECK_EQUAL("target", rc_cell_own(&windows[i], c->sync, COUNTER), rounds());
        rc_window_close(&windows[i]);
    }
}

struct errand {
    const struct rc_window *window;
    int target;
    int64_t fetched;
};

static void start_get(void *argument)
{
    struct errand *e = argument;

    RC_MPI(MPI_Get(&e->fetched, 1, MPI_INT64_T, e->target, rc_cell(e->window, e->target, 0), 1,
                   MPI_INT64_T, e->window->win));
}

/* A flush completes the calls of the whole process. */
static void flush_completes_other_threads_get(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(2));
    const struct rc_epoch epoch = rc_epoch_of(c, &window);
    const int64_t stored = 100 + c->rank;
    struct errand errand = {&window, .target = rc_epoch_target(&epoch, 0)};
    struct rc_thread thread;

    rc_window_store(&window, c->sync, 0, &stored, sizeof stored);
    rc_epoch_open(&epoch);
    rc_thread_start(&thread, start_get, &errand);
    rc_thread_join(&thread);
    RC_MPI(MPI_Win_flush(errand.target, window.win));
    RC_CHECK_EQUAL("result", errand.fetched, 100 + errand.target);
    rc_epoch_close(&epoch);
    rc_window_close(&window);
}

static void get_and_flush(void *argument)
{
    const struct errand *e = argument;

    RC_CHECK_EQUAL("result", rc_cell_get(e->window, e->target, 0), 0);
}

static void get_in_a_new_thread(void *context)
{
    struct rc_thread thread;

    rc_thread_start(&thread, get_and_flush, context);
    rc_thread_join(&thread);
}

/* What a library keeps for a thread, such as a context of its network, must go with the thread or
 * serve the next one. */
static void threads_leave_nothing(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(2));
    const struct rc_epoch epoch = rc_epoch_of(c, &window);

    rc_epoch_open(&epoch);
    rc_check_level_heap(c, (struct rc_cycles){.first_span = 8, .to_fill_caches = 256},
                        get_in_a_new_thread,
                        &(struct errand){&window, .target = rc_epoch_target(&epoch, 0)});
    rc_epoch_close(&epoch);
    rc_window_close(&window);
}

RC_THREADS_TEST(c_threads,
                {
                    .name = "one_window",
                    .section = "11.6",
                    .run = threads_share_an_epoch,
                    .traits = RC_CELL_PUTS " threads=one_window + " RC_CELL_GETS
                                           " threads=one_window + " RC_CELL_FETCHES
                                           " threads=one_window",
                    .axes = {RC_FLAVOURS, RC_PASSIVE_SYNCS},
                    .quick = {"flavour", "sync"},
                },
                {
                    .name = "flush_for_another",
                    .section = "12.5.4",
                    .run = flush_completes_other_threads_get,
                    .traits = RC_CELL_GETS " threads=one_window",
                    .axes = {RC_FLAVOURS, RC_PASSIVE_SYNCS},
                    .quick = {"flavour", "sync"},
                },
                {
                    .name = "window_each",
                    .section = "11.6",
                    .run = threads_have_a_window_each,
                    .traits = RC_CELL_PUTS " threads=window_each + " RC_CELL_GETS
                                           " threads=window_each + " RC_CELL_FETCHES
                                           " threads=window_each",
                    .axes = {RC_FLAVOURS},
                },
                {
                    .name = "come_and_go",
                    .section = "11.6",
                    .run = threads_leave_nothing,
                    .traits = RC_CELL_GETS " threads=one_window repeats=thread",
                    .fixed.sync = &rc_syncs[RC_LOCK_ALL],
                    .precondition = rc_needs_heap_statistics,
                    .native_only = true,
                });
