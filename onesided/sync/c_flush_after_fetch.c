/* A flush completes the puts of its epoch at the target, though the last call before it only reads,
 * and its reply seems to prove that all has arrived. */
#include "support/test.h"

static void put_has_arrived(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(2));
    const int target = (c->rank + 1) % c->size;
    const int64_t sent = 100 + c->rank;
    int64_t fetched = -1;

    RC_MPI(MPI_Win_lock_all(0, window.win));
    RC_MPI(MPI_Put(&sent, 1, MPI_INT64_T, target, rc_displacement(&window, target, 0), 1,
                   MPI_INT64_T, window.win));
    RC_MPI(MPI_Get(&fetched, 1, MPI_INT64_T, target, rc_displacement(&window, target, RC_CELLS(1)),
                   1, MPI_INT64_T, window.win));
    RC_MPI(MPI_Win_flush(target, window.win));
    RC_CHECK_EQUAL("result", fetched, 0);
    RC_MPI(MPI_Barrier(c->comm));
    RC_MPI(MPI_Win_sync(window.win));
    RC_CHECK_EQUAL("completion", *(int64_t *)(void *)window.base,
                   100 + (c->rank + c->size - 1) % c->size);
    RC_MPI(MPI_Barrier(c->comm));
    RC_MPI(MPI_Win_unlock_all(window.win));
    rc_window_close(&window);
}

RC_TEST(c_flush_after_fetch, {
                                 .section = "12.5.4",
                                 .run = put_has_arrived,
                                 .traits = RC_CELL_PUTS " + " RC_CELL_GETS,
                                 .fixed.sync = &rc_syncs[RC_LOCK_ALL],
                                 .axes = {RC_FLAVOURS},
                                 .precondition = rc_needs_unified_model,
                             });
