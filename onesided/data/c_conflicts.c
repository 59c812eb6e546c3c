/* Conflicting accesses leave an undefined value, but are no error: the places beside it keep
 * theirs, and the window works on. Section 12.7 calls the outcome of such a program undefined, and
 * does not say how far that reaches, so this is advisory. */
#include "support/test.h"

enum { BEFORE, CONTESTED, AFTER, CELLS, CALLS = 3 };

static void conflict_harms_nothing_else(const struct rc_case *c)
{
    static const int64_t start[CELLS] = {11, 22, 33};
    const struct rc_transfer later = rc_transfer_of(c);
    struct rc_window window = rc_window_zeroed(c, rc_transfer_bytes(&later, c->size));
    const struct rc_epoch epoch = rc_epoch_of(c, &window);
    const MPI_Aint place = rc_cell(&window, 0, CONTESTED);
    int64_t values[CALLS] = {c->rank, -1, INT64_MAX};

    rc_window_store(&window, c->sync, 0, start, sizeof start);
    rc_epoch_open(&epoch);
    RC_MPI(MPI_Put(&values[0], 1, MPI_INT64_T, 0, place, 1, MPI_INT64_T, window.win));
    RC_MPI(MPI_Get(&values[1], 1, MPI_INT64_T, 0, place, 1, MPI_INT64_T, window.win));
    RC_MPI(MPI_Put(&values[2], 1, MPI_INT64_T, 0, place, 1, MPI_INT64_T, window.win));
    rc_epoch_close(&epoch);
    RC_CHECK_EQUAL("stray", rc_cell_own(&window, c->sync, BEFORE), start[BEFORE]);
    RC_CHECK_EQUAL("stray", rc_cell_own(&window, c->sync, AFTER), start[AFTER]);
    rc_transfer_check(&later, &window);
    rc_window_close(&window);
}

RC_TEST(c_conflicts, {
                         .section = "12.7",
                         .run = conflict_harms_nothing_else,
                         .traits = "call=put owner=first" RC_ON_CELL " + call=get" RC_ON_CELL,
                         .fixed = {.call = &rc_calls[RC_PUT], .target = &rc_targets[RC_ALL]},
                         .axes = {RC_FLAVOURS, RC_SHARING_SYNCS},
                         .advisory = true,
                         .native_only = true,
                     });
