/* Windows that exist at once, or cover the same memory, do not disturb each other. */
#include "support/test.h"

static int64_t token(const struct rc_case *c, int rank, int window)
{
    return (int64_t)rc_mix(c->seed + (uint64_t)rank, (uint64_t)window);
}

/* All epochs are open together; the windows are freed in another order than they were made. */
static void traffic_keeps_to_its_window(const struct rc_case *c)
{
    const int count = rc_rounds(18, 130);
    struct rc_window *windows = rc_alloc((size_t)count, sizeof *windows);
    struct rc_epoch *epochs = rc_alloc((size_t)count, sizeof *epochs);
    int64_t *tokens = rc_buffer_new(RC_CELLS(count));

    for (int i = 0; i < count; i++) {
        windows[i] = rc_window_zeroed(c, RC_CELLS(1));
        epochs[i] = rc_epoch_of(c, &windows[i]);
        tokens[i] = token(c, c->rank, i);
    }
    for (int i = 0; i < count; i++)
        rc_epoch_open(&epochs[i]);
    for (int i = count - 1; i >= 0; i--) {
        const int target = rc_epoch_target(&epochs[i], 0);
        RC_MPI(MPI_Put(&tokens[i], 1, MPI_INT64_T, target, rc_cell(&windows[i], target, 0), 1,
                       MPI_INT64_T, windows[i].win));
    }
    for (int i = 0; i < count; i++)
        rc_epoch_close(&epochs[i]);
    for (int n = 0; n < count; n++) {
        const int i = n < count / 2 ? 2 * n + 1 : 2 * (n - count / 2);
        RC_CHECK_EQUAL("target", rc_cell_own(&windows[i], c->sync, 0),
                       token(c, rc_epoch_origin(&epochs[i], 0), i));
        rc_window_close(&windows[i]);
    }
    rc_buffer_free(tokens, RC_CELLS(count), "origin buffer");
    free(epochs);
    free(windows);
}

/* A put through a window on the second cell is read through the window on both, which must still
 * work after the inner one is gone. */
static void overlapping_windows_agree(const struct rc_case *c)
{
    struct rc_window outer = rc_window_zeroed(c, RC_CELLS(2));
    const struct rc_epoch epoch = rc_epoch_of(c, &outer);
    const int target = rc_epoch_target(&epoch, 0);
    const int64_t value = token(c, c->rank, 0);
    int64_t fetched = 0;
    MPI_Win inner;

    rc_require_window(c->comm,
                      RC_MPI_TRY(MPI_Win_create(outer.base + RC_CELLS(1), RC_CELLS(1), 1,
                                                MPI_INFO_NULL, c->comm, &inner)),
                      &inner);
    RC_MPI(MPI_Win_fence(MPI_MODE_NOPRECEDE, inner));
    RC_MPI(MPI_Put(&value, 1, MPI_INT64_T, target, 0, 1, MPI_INT64_T, inner));
    RC_MPI(MPI_Win_fence(MPI_MODE_NOSUCCEED, inner));
    RC_MPI(MPI_Win_free(&inner));
    rc_epoch_open(&epoch);
    RC_MPI(MPI_Get(&fetched, 1, MPI_INT64_T, target, rc_cell(&outer, target, 1), 1, MPI_INT64_T,
                   outer.win));
    rc_epoch_close(&epoch);
    RC_CHECK_EQUAL("result", fetched, value);
    rc_window_close(&outer);
}

RC_TEST(c_many_windows,
        {
            .section = "12.5",
            .run = traffic_keeps_to_its_window,
            .traits = "call=put windows=18 window_bytes=8" RC_ON_CELL,
            .axes = {RC_FLAVOURS, RC_SYNCS},
            .quick = {"flavour"},
            .quick_native = {"sync"},
        },
        {
            .name = "overlapping",
            .section = "12.2.1",
            .run = overlapping_windows_agree,
            .traits = "call=put flavour=create base=skewed" RC_ON_CELL " + call=get" RC_ON_CELL,
            .fixed.sync = &rc_syncs[RC_FENCE],
            .axes = {RC_FLAVOURS},
        });
