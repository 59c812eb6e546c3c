#include "support/api/contention.h"

#include "support/api/epoch.h"
#include "support/runtime/check.h"

enum { STEPS_BETWEEN_POLLS = 4, INTERLEAVINGS = 4, HOPELESS_SECONDS = 20 };

static const double shortest_pause = 2e-6;
static const double longest_pause = 0.05;
static double next_pause;

void rc_give_way(MPI_Comm comm)
{
    for (const double end = MPI_Wtime() + next_pause; MPI_Wtime() < end;)
        rc_yield(comm);
    next_pause = next_pause < longest_pause ? 2 * next_pause + shortest_pause : next_pause;
}

/* MPI promises no fairness: ranks that never let up can keep another from its turn for ever. */
static void let_up_for_stragglers(MPI_Comm comm, double waiting_since)
{
    if (MPI_Wtime() - waiting_since < longest_pause)
        return;
    for (const double end = MPI_Wtime() + longest_pause / 10; MPI_Wtime() < end;)
        rc_yield(comm);
}

int64_t rc_contend(MPI_Comm comm, bool (*step)(void *context), void *context)
{
    MPI_Request everyone_content = MPI_REQUEST_NULL;
    int64_t steps = 0;
    int64_t interleavings = 0;
    bool content = false;
    double content_since = 0;

    RC_MPI(MPI_Barrier(comm));
    /* Bounded by time rather than steps, whose cost differs ten-thousandfold by transport. */
    const double earliest_end = MPI_Wtime() + rc_rounds(5, 50) * 1e-3;
    for (int done = 0; !done;) {
        for (int i = 0; i < STEPS_BETWEEN_POLLS; i++, steps++) {
            if (step(context)) {
                interleavings++;
                next_pause = 0;
            }
        }
        rc_yield(comm);
        const bool enough =
            interleavings >= INTERLEAVINGS || MPI_Wtime() > earliest_end + HOPELESS_SECONDS;
        if (content) {
            let_up_for_stragglers(comm, content_since);
            RC_MPI_POLL(MPI_Test(&everyone_content, &done, MPI_STATUS_IGNORE));
        } else if (enough && MPI_Wtime() >= earliest_end) {
            RC_MPI(MPI_Ibarrier(comm, &everyone_content));
            content = true;
            content_since = MPI_Wtime();
            /* Otherwise its steps would hide that another rank is stuck. */
            rc_set_waiting(true);
        }
    }
    rc_set_waiting(false);
    RC_CHECK("contention", interleavings >= INTERLEAVINGS,
             "in %d seconds, the updates of other ranks never showed", HOPELESS_SECONDS);
    return steps;
}
