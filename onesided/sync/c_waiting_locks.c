/* Shared locks that have waited for an exclusive one are all granted when it is released. */
#include "support/test.h"

enum { HOLDER, FIRST_READER, SECOND_READER, MARK = 100 };

/* MPI_Win_lock may return before the lock is held, so the holder first completes an operation. It
 * lingers so that both requests have arrived when it unlocks. */
static void hold(const struct rc_window *window)
{
    RC_MPI(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, HOLDER, 0, window->win));
    rc_cell_fetch_op(window, HOLDER, 0, MPI_NO_OP, 0);
    for (int reader = FIRST_READER; reader <= SECOND_READER; reader++)
        rc_signal(window->comm, reader);
    for (int reader = FIRST_READER; reader <= SECOND_READER; reader++)
        rc_await_signal(window->comm, reader);
    rc_linger(window->comm);
    rc_cell_fetch_op(window, HOLDER, 0, MPI_SUM, MARK);
    RC_MPI(MPI_Win_unlock(HOLDER, window->win));
}

/* A reader keeps its lock until it has heard from the other, which then holds one too. */
static void read_together(const struct rc_case *c, const struct rc_window *window)
{
    const int other = FIRST_READER + SECOND_READER - c->rank;

    rc_await_signal(c->comm, HOLDER);
    rc_signal(c->comm, HOLDER);
    if (c->sync->mode == RC_LOCK_ALL)
        RC_MPI(MPI_Win_lock_all(0, window->win));
    else
        RC_MPI(MPI_Win_lock(MPI_LOCK_SHARED, HOLDER, 0, window->win));
    RC_CHECK_EQUAL("exclusion", rc_cell_fetch_op(window, HOLDER, 0, MPI_NO_OP, 0), MARK);
    RC_MPI(MPI_Sendrecv(NULL, 0, MPI_BYTE, other, 0, NULL, 0, MPI_BYTE, other, 0, c->comm,
                        MPI_STATUS_IGNORE));
    if (c->sync->mode == RC_LOCK_ALL)
        RC_MPI(MPI_Win_unlock_all(window->win));
    else
        RC_MPI(MPI_Win_unlock(HOLDER, window->win));
}

static void readers_get_in_together(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(1));

    if (c->rank == HOLDER)
        hold(&window);
    else if (c->rank <= SECOND_READER)
        read_together(c, &window);
    RC_MPI(MPI_Barrier(c->comm));
    rc_window_close(&window);
}

RC_TEST(c_waiting_locks,
        {
            .section = "12.5.3",
            .run = readers_get_in_together,
            .traits = RC_CELL_FETCHES " target=all owner=first",
            .axes = {RC_FLAVOURS, RC_AXIS_SLICE("sync", sync, rc_syncs + RC_LOCK_SHARED, 2)},
            .min_ranks = 3,
        });
