/* On a shared window, each way to synchronise orders plain loads and stores as it orders RMA calls.
 */
#include "support/test.h"

enum { ROUNDS = 20 };

static volatile int64_t *cell_of(const struct rc_window *window, int rank)
{
    MPI_Aint bytes = 0;
    int unit = 0;
    int64_t *cell = NULL;

    RC_MPI(MPI_Win_shared_query(window->win, rank, &bytes, &unit, &cell));
    return cell;
}

/* One rank stores late, so that an epoch which does not wait for it shows. MPI_Win_start need not
 * wait for the post, so a barrier keeps the next store from the owner's load. */
static void stores_are_visible_after_the_epoch(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(1));
    const struct rc_epoch epoch = rc_epoch_of(c, &window);
    volatile int64_t *next = cell_of(&window, rc_epoch_target(&epoch, 0));

    for (int late = 0; late < 2; late++) {
        RC_MPI(MPI_Barrier(c->comm));
        rc_epoch_enter(&epoch);
        if (c->rank == late)
            rc_linger(c->comm);
        *next = 100 * late + c->rank + 1;
        rc_epoch_leave(&epoch);
        RC_CHECK_EQUAL("target", *cell_of(&window, c->rank),
                       100 * late + rc_epoch_origin(&epoch, 0) + 1);
    }
    rc_window_close(&window);
}

static void lock_protects_loads_and_stores(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(1));
    volatile int64_t *counter = cell_of(&window, 0);

    for (int round = 0; round < ROUNDS; round++) {
        RC_MPI(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window.win));
        const int64_t seen = *counter;
        rc_yield(c->comm);
        *counter = seen + 1;
        RC_MPI(MPI_Win_unlock(0, window.win));
    }
    RC_MPI(MPI_Barrier(c->comm));
    RC_MPI(MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window.win));
    RC_CHECK_EQUAL("exclusion", *counter, ROUNDS * c->size);
    RC_MPI(MPI_Win_unlock(0, window.win));
    rc_window_close(&window);
}

#define ON_SHARED_MEMORY                                                              \
    .fixed.flavour = &rc_flavours[RC_SHARED], .precondition = rc_needs_unified_model, \
    .min_ranks = 2, .native_only = true

RC_TEST(c_shared_stores,
        {
            ON_SHARED_MEMORY,
            .name = "active",
            .section = "12.5",
            .run = stores_are_visible_after_the_epoch,
            .axes = {RC_AXIS_SLICE("sync", sync, rc_syncs + RC_FENCE, 2)},
        },
        {
            ON_SHARED_MEMORY,
            .name = "locked",
            .section = "12.5.3",
            .run = lock_protects_loads_and_stores,
            .traits = "sync=lock owner=first",
        });
