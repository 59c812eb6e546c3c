#include "support/api/contention.h"

#include "support/runtime/check.h"

#include <string.h>

const struct rc_sync rc_racing_locks[] = {
    {"all", RC_LOCK_ALL, .opening_assert = 0},
    {"shared", RC_LOCK_SHARED, .opening_assert = 0},
    {"all_nocheck", RC_LOCK_ALL, .opening_assert = MPI_MODE_NOCHECK},
    {"shared_nocheck", RC_LOCK_SHARED, .opening_assert = MPI_MODE_NOCHECK},
};

enum { STEPS_BETWEEN_POLLS = 4, LONELY_STEPS = 16, HOPELESS_SECONDS = 20 };

static const double shortest_pause = 2e-6;
static const double longest_pause = 0.05;
static double next_pause;

void rc_give_way(MPI_Comm comm)
{
    for (const double end = MPI_Wtime() + next_pause; MPI_Wtime() < end;)
        rc_yield(comm);
    next_pause = next_pause < longest_pause ? 2 * next_pause + shortest_pause : next_pause;
}

/* MPI promises no fairness, so ranks that keep updating can starve a slower one for ever. A rank
 * that has long been waiting for the others to finish therefore pauses between its steps. */
static void let_up_for_stragglers(MPI_Comm comm, double waiting_since)
{
    if (MPI_Wtime() - waiting_since < longest_pause)
        return;
    for (const double end = MPI_Wtime() + longest_pause / 10; MPI_Wtime() < end;)
        rc_yield(comm);
}

int64_t rc_contend(MPI_Comm comm, int wanted, bool (*step)(void *context), void *context)
{
    MPI_Request all_finished = MPI_REQUEST_NULL;
    int64_t steps = 0;
    int64_t last_met = 0; /* the step that last saw another rank */
    int interleavings = 0;
    bool finished = false;
    double finished_at = 0;

    RC_MPI(MPI_Barrier(comm));
    double last_interleaving = MPI_Wtime();
    for (int done = 0; !done;) {
        const int before = interleavings;

        for (int i = 0; i < STEPS_BETWEEN_POLLS; i++, steps++) {
            if (step(context)) {
                interleavings += interleavings < wanted;
                last_met = steps;
                next_pause = 0;
            }
        }
        rc_yield(comm);
        /* A library may answer other ranks only while this one holds the lock that they ask for. */
        if (steps - last_met > LONELY_STEPS)
            rc_give_way(comm);
        if (interleavings > before)
            last_interleaving = MPI_Wtime();
        if (finished) {
            let_up_for_stragglers(comm, finished_at);
            RC_MPI_POLL(MPI_Test(&all_finished, &done, MPI_STATUS_IGNORE));
        } else if (interleavings == wanted || MPI_Wtime() > last_interleaving + HOPELESS_SECONDS) {
            RC_MPI(MPI_Ibarrier(comm, &all_finished));
            finished = true;
            finished_at = MPI_Wtime();
            /* Its further steps must not count as progress, or they would hide that another rank
             * is stuck. */
            rc_set_waiting(true);
        }
    }
    rc_set_waiting(false);
    RC_CHECK("contention", interleavings == wanted,
             "in %d seconds, no update of another rank showed", HOPELESS_SECONDS);
    return steps;
}

void rc_contend_at_first_rank(const struct rc_case *c, const struct rc_window *window,
                              bool (*step)(void *context), void *context, void *outcome)
{
    const struct rc_epoch epoch = {window, c->sync, c->size - c->rank, 1};

    rc_epoch_open(&epoch);
    rc_contend(c->comm, rc_rounds(10, 100), step, context);
    RC_MPI(MPI_Barrier(c->comm));
    RC_MPI(MPI_Win_sync(window->win));
    memcpy(outcome, window->base, window->bytes);
    rc_epoch_close(&epoch);
}
