/* Ranks that draw tasks from a shared counter do each task exactly once. */
#include "support/test.h"

/* Cell 0 of rank 0 is the counter; the cells after it count how often each task was done. */
static void each_task_is_done_once(const struct rc_case *c)
{
    const int tasks = rc_rounds(60, 3000);
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(1 + tasks));
    const int lock_type = c->sync->mode == RC_LOCK ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED;
    const int64_t one = 1;

    for (int draw = 0; draw <= tasks; draw++) {
        int64_t task = -1;
        RC_MPI(MPI_Win_lock(lock_type, 0, 0, window.win));
        RC_MPI(MPI_Fetch_and_op(&one, &task, MPI_INT64_T, 0, rc_cell(&window, 0, 0), MPI_SUM,
                                window.win));
        RC_MPI(MPI_Win_unlock(0, window.win));
        if (task < 0 || task >= tasks)
            break;

        const int supervisor = (int)task % c->size;
        RC_MPI(MPI_Win_lock(lock_type, supervisor, 0, window.win));
        RC_MPI(MPI_Accumulate(&one, 1, MPI_INT64_T, supervisor,
                              rc_cell(&window, supervisor, 1 + (int)task), 1, MPI_INT64_T, MPI_SUM,
                              window.win));
        RC_MPI(MPI_Win_unlock(supervisor, window.win));
        rc_yield(c->comm);
    }
    RC_MPI(MPI_Barrier(c->comm));
    for (int task = c->rank; task < tasks; task += c->size)
        RC_CHECK_EQUAL("atomicity", rc_cell_own(&window, c->sync, 1 + task), 1);
    rc_window_close(&window);
}

RC_TEST(c_work_counter,
        {
            .section = "12.7.1",
            .run = each_task_is_done_once,
            .traits = "call=fetch_and_op target=all owner=first" RC_ON_CELL
                      " + call=accumulate target=all window_bytes=488" RC_ON_CELL,
            .axes = {RC_FLAVOURS, RC_AXIS_SLICE("sync", sync, rc_syncs, RC_LOCK_ALL)},
        });
