/* A synchronisation call blocks only its own thread. Here it cannot return until the main thread of
 * the same process has used another window. */
#include "support/test.h"

#include <sched.h>
#include <stdatomic.h>

struct parameters {
    const struct rc_sync *blocked_in;
};

static atomic_bool entering;

static void go_through_epoch(void *argument)
{
    entering = true;
    rc_epoch_open(argument);
    rc_epoch_close(argument);
}

/* Only rank 0 enters the epoch early, so it waits there for all the others. */
static void other_threads_go_on(const struct rc_case *c)
{
    const struct rc_transfer transfer = rc_transfer_of(c);
    struct rc_window busy = rc_window_zeroed(c, rc_transfer_bytes(&transfer, c->size));
    struct rc_case waiter = *c;
    struct rc_thread thread;

    waiter.sync = RC_PARAM(c, blocked_in);
    RC_MPI(MPI_Comm_dup(c->comm, &waiter.comm));
    struct rc_window idle = rc_window_zeroed(&waiter, RC_CELLS(2));
    struct rc_epoch epoch = rc_epoch_of(&waiter, &idle);

    entering = c->rank != 0;
    if (c->rank == 0)
        rc_thread_start(&thread, go_through_epoch, &epoch);
    while (!entering)
        sched_yield();
    rc_transfer_check(&transfer, &busy);
    if (c->rank == 0)
        rc_thread_join(&thread);
    else
        go_through_epoch(&epoch);
    rc_window_close(&idle);
    rc_window_close(&busy);
    RC_MPI(MPI_Comm_free(&waiter.comm));
}

RC_THREADS_TEST(c_thread_blocking,
                {
                    .section = "11.6.1",
                    .run = other_threads_go_on,
                    .traits = "threads=window_each",
                    .fixed.call = &rc_calls[RC_GET_ACCUMULATE],
                    .axes = {RC_FLAVOURS, RC_SYNCS,
                             RC_PARAM_AXIS_SLICE("blocked_in", blocked_in, rc_syncs + RC_FENCE, 2)},
                    .quick = {"blocked_in"},
                    .min_ranks = 2,
                    .native_only = true,
                });
