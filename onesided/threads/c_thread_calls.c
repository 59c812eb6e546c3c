/* Threads can make every call in every mode: in one epoch that another thread opens and closes, in
 * epochs of their own on one window, and on windows that they make at the same time. */
#include "support/test.h"

enum { THREADS = 3, CALLS = RC_PUT_C, LONGEST = 1212 };

struct worker {
    struct rc_thread thread;
    struct rc_case c;
    struct rc_transfer_run *calls[CALLS];
    size_t count;
};

static void run_all(void (*work)(void *), struct worker *workers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        rc_thread_start(&workers[i].thread, work, &workers[i]);
    for (size_t i = 0; i < count; i++)
        rc_thread_join(&workers[i].thread);
}

/* Each thread has the calls in another order, with lengths of its own. */
static void prepare(struct worker *w, size_t index, const struct rc_window *window)
{
    for (size_t i = 0; i < CALLS; i++) {
        struct rc_case each = w->c;
        each.call = &rc_calls[(i + 3 * index) % CALLS];
        each.seed += index * CALLS + i;
        if (!rc_is_legal(&each))
            continue;
        struct rc_transfer transfer = rc_one_call_of(&each);
        if (!each.call->one_element)
            transfer.count = (i + index) % 2 ? LONGEST : 60;
        transfer.offset = (index * CALLS + i) * RC_INTS(LONGEST);
        w->calls[w->count++] = rc_transfer_begin(&transfer, window);
    }
}

static void finish(struct worker *w)
{
    for (size_t i = 0; i < w->count; i++)
        rc_transfer_end(w->calls[i]);
}

static void make_calls(void *argument)
{
    const struct worker *w = argument;

    for (size_t i = 0; i < w->count; i++) {
        const struct rc_transfer_run *run = w->calls[i];
        rc_transfer_call(run);
        if (!rc_sync_is_passive(w->c.sync))
            continue;
        RC_MPI(MPI_Win_flush_local(rc_epoch_target(&run->epoch, 0), run->epoch.window->win));
        rc_transfer_check_local(run);
    }
}

static void close_epoch(void *argument)
{
    rc_epoch_close(&((const struct worker *)argument)->calls[0]->epoch);
}

static void threads_share_an_epoch(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_INTS(THREADS * CALLS * LONGEST));
    struct worker workers[THREADS];

    for (size_t i = 0; i < THREADS; i++) {
        workers[i] = (struct worker){.c = *c};
        prepare(&workers[i], i, &window);
    }
    rc_epoch_open(&workers->calls[0]->epoch);
    run_all(make_calls, workers, THREADS);
    run_all(close_epoch, workers, 1);
    for (size_t i = 0; i < THREADS; i++)
        finish(&workers[i]);
    rc_window_close(&window);
}

static void lock_and_call(void *argument)
{
    const struct worker *w = argument;

    for (size_t i = 0; i < w->count; i++) {
        const struct rc_transfer_run *run = w->calls[i];
        const int target = rc_epoch_target(&run->epoch, 0);
        RC_MPI(MPI_Win_lock(w->c.sync->mode == RC_LOCK ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED,
                            target, 0, run->epoch.window->win));
        rc_transfer_call(run);
        RC_MPI(MPI_Win_unlock(target, run->epoch.window->win));
        rc_transfer_check_local(run);
    }
}

/* A process can hold one lock of a target, so one thread takes the peer and one its own rank. */
static void threads_lock_a_target_each(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_INTS(2 * CALLS * LONGEST));
    struct worker workers[2] = {{.c = *c}, {.c = *c}};

    workers[1].c.target = &rc_targets[RC_SELF];
    for (size_t i = 0; i < 2; i++)
        prepare(&workers[i], i, &window);
    RC_MPI(MPI_Barrier(c->comm));
    run_all(lock_and_call, workers, 2);
    RC_MPI(MPI_Barrier(c->comm));
    for (size_t i = 0; i < 2; i++)
        finish(&workers[i]);
    rc_window_close(&window);
}

static void use_own_window(void *argument)
{
    struct worker *w = argument;
    struct rc_window window = rc_window_zeroed(&w->c, RC_INTS(CALLS * LONGEST));

    prepare(w, 0, &window);
    rc_epoch_open(&w->calls[0]->epoch);
    make_calls(w);
    close_epoch(w);
    finish(w);
    rc_window_close(&window);
}

static void threads_make_a_window_each(const struct rc_case *c)
{
    /* If the library cannot make such a window, the case has to end, and only the main thread can
     * end it. So that thread tries first. */
    struct rc_window trial = rc_window_zeroed(c, RC_CELLS(2));
    struct worker workers[THREADS];

    rc_window_close(&trial);
    for (size_t i = 0; i < THREADS; i++) {
        workers[i] = (struct worker){.c = *c};
        workers[i].c.sync = &rc_syncs[RC_LOCK_ALL + i];
        workers[i].c.seed += i;
        RC_MPI(MPI_Comm_dup(c->comm, &workers[i].c.comm));
    }
    run_all(use_own_window, workers, THREADS);
    for (size_t i = 0; i < THREADS; i++)
        RC_MPI(MPI_Comm_free(&workers[i].c.comm));
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    for (const struct rc_call *call = rc_calls; call < rc_calls + CALLS; call++)
        if (!call->has_request || !c->sync || rc_sync_is_passive(c->sync))
            rc_state(traits, "%scall=%s elements=60 elements=%d finish=%s threads=%s",
                     call == rc_calls ? "" : "+ ", call->name, LONGEST,
                     !c->sync || rc_sync_is_passive(c->sync) ? "flush_local" : "at_end",
                     c->sync ? "one_window" : "window_each");
}

RC_THREADS_TEST(c_thread_calls,
                {
                    .name = "one_epoch",
                    .section = "11.6.1",
                    .run = threads_share_an_epoch,
                    .describe = describe,
                    .axes = {RC_FLAVOURS, RC_SYNCS},
                    .quick = {"flavour", "sync"},
                    .native_only = true,
                },
                {
                    .name = "lock_each",
                    .section = "12.5.3",
                    .run = threads_lock_a_target_each,
                    .describe = describe,
                    .axes = {RC_FLAVOURS, RC_AXIS_SLICE("sync", sync, rc_syncs, RC_LOCK_ALL)},
                    .min_ranks = 2,
                    .native_only = true,
                },
                {
                    .name = "window_each",
                    .section = "11.6.2",
                    .run = threads_make_a_window_each,
                    .describe = describe,
                    .axes = {RC_FLAVOURS},
                    .native_only = true,
                });
