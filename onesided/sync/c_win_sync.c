/* Inside one long epoch, MPI_Win_sync publishes the owner's stores and shows it the puts of
 * others, in either memory model. In the unified model, a put shows without it. */
#include "support/test.h"

static void stores_and_puts_become_visible(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(1));
    const struct rc_epoch epoch = rc_epoch_of(c, &window);
    const int target = rc_epoch_target(&epoch, 0);
    int64_t *own = (int64_t *)(void *)window.base;

    rc_epoch_open(&epoch);
    for (int64_t round = 1; round <= rc_rounds(5, 200); round++) {
        *own = 1000 * round + c->rank;
        RC_MPI(MPI_Win_sync(window.win));
        RC_MPI(MPI_Barrier(c->comm));
        RC_CHECK_EQUAL("result", rc_cell_get(&window, target, 0), 1000 * round + target);
        rc_cell_put(&window, target, 0, -round);
        RC_MPI(MPI_Barrier(c->comm));
        RC_MPI(MPI_Win_sync(window.win));
        RC_CHECK_EQUAL("target", *own, -round);
    }
    rc_epoch_close(&epoch);
    rc_window_close(&window);
}

/* The flag is one byte, which the standard lets the owner poll while it is being put. */
static void polled_flag_arrives_after_data(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(2));
    const struct rc_epoch epoch = rc_epoch_of(c, &window);
    const int target = rc_epoch_target(&epoch, 0);
    const volatile unsigned char *flag = window.base + RC_CELLS(1);
    const unsigned char raised = 1;

    rc_epoch_open(&epoch);
    rc_cell_put(&window, target, 0, 42);
    RC_MPI(MPI_Put(&raised, 1, MPI_BYTE, target, rc_cell(&window, target, 1), 1, MPI_BYTE,
                   window.win));
    RC_MPI(MPI_Win_flush(target, window.win));
    while (!*flag)
        rc_yield(c->comm);
    RC_MPI(MPI_Win_sync(window.win));
    RC_CHECK_EQUAL("target", *(int64_t *)(void *)window.base, 42);
    rc_epoch_close(&epoch);
    rc_window_close(&window);
}

RC_TEST(c_win_sync,
        {
            .section = "12.5.4",
            .run = stores_and_puts_become_visible,
            .traits = RC_CELL_PUTS " window_bytes=8 + " RC_CELL_GETS,
            .fixed.sync = &rc_syncs[RC_LOCK_ALL],
            .axes = {RC_FLAVOURS},
        },
        {
            .name = "unified",
            .section = "12.7",
            .run = polled_flag_arrives_after_data,
            .traits = RC_CELL_PUTS,
            .fixed.sync = &rc_syncs[RC_LOCK_ALL],
            .axes = {RC_FLAVOURS},
            .precondition = rc_needs_unified_model,
        });
