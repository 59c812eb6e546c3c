/* One element put between two fences has arrived after the second, epoch after epoch. */
#include "support/test.h"

static void each_epoch_delivers(const struct rc_case *c)
{
    struct rc_transfer transfer = rc_transfer_of(c);

    transfer.count = 1;
    for (int round = 0; round < rc_rounds(8, 200); round++) {
        transfer.seed = rc_mix(c->seed, (uint64_t)round);
        rc_transfer_check_case(&transfer, c);
    }
}

/* Each fence ends one epoch and starts the next, in which the value is passed on. */
static void one_fence_serves_two_epochs(const struct rc_case *c)
{
    enum { HOPS = 6 };
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(HOPS + 1));
    const int next = (c->rank + 1) % c->size;
    const int source = (c->rank + HOPS * (c->size - 1)) % c->size;
    int64_t *cells = (int64_t *)(void *)window.base;

    cells[0] = 1000 + c->rank;
    RC_MPI(MPI_Win_fence(MPI_MODE_NOPRECEDE, window.win));
    for (int hop = 0; hop < HOPS; hop++) {
        const int64_t value = cells[hop];
        RC_MPI(MPI_Put(&value, 1, MPI_INT64_T, next, rc_cell(&window, next, hop + 1), 1,
                       MPI_INT64_T, window.win));
        RC_MPI(MPI_Win_fence(hop == HOPS - 1 ? MPI_MODE_NOSUCCEED : 0, window.win));
    }
    RC_CHECK_EQUAL("target", cells[HOPS], 1000 + source);
    rc_window_close(&window);
}

RC_TEST(c_fence_put_1,
        {
            .section = "12.5.1",
            .run = each_epoch_delivers,
            .traits = "elements=1",
            .fixed = {.call = &rc_calls[RC_PUT], .sync = &rc_syncs[RC_FENCE]},
            .axes = {RC_FLAVOURS, RC_TARGETS, RC_SAMPLE_TYPES},
            .quick = {"flavour target", "flavour type"},
        },
        {
            .name = "relay",
            .section = "12.5.1",
            .run = one_fence_serves_two_epochs,
            .traits = "call=put window_bytes=56" RC_ON_CELL,
            .fixed.sync = &rc_syncs[RC_FENCE],
            .axes = {RC_FLAVOURS},
        });
