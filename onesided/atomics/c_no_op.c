/* With MPI_NO_OP, the origin arguments are ignored, so they need not be valid. */
#include "support/test.h"

static void origin_is_ignored(const struct rc_case *c)
{
    const int64_t own = (int64_t)rc_mix(c->seed, (uint64_t)c->rank);
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(1));
    const struct rc_epoch epoch = rc_epoch_of(c, &window);
    const int target = rc_epoch_target(&epoch, 0);
    int64_t fetched = 0;
    struct rc_operation operation =
        rc_plain_operation(&window, target, 0, 1, MPI_INT64_T, MPI_NO_OP, NULL, &fetched);

    operation.origin = (struct rc_side){NULL, 0, MPI_DATATYPE_NULL};
    rc_window_store(&window, c->sync, 0, &own, sizeof own);
    rc_epoch_open(&epoch);
    rc_call_and_wait(c->call, &operation);
    rc_epoch_close(&epoch);
    RC_CHECK_EQUAL("result", fetched, (int64_t)rc_mix(c->seed, (uint64_t)target));
    RC_CHECK_EQUAL("target", rc_cell_own(&window, c->sync, 0), own);
    rc_window_close(&window);
}

static bool fetches_with_operator(const struct rc_case *c)
{
    return c->call->fetches && c->call->effect == RC_ACCUMULATES;
}

RC_TEST(c_no_op, {
                     .section = "12.3.4",
                     .run = origin_is_ignored,
                     .traits = "op=no_op buffers=null window_bytes=8" RC_ON_CELL,
                     .axes = {RC_CALLS, RC_FLAVOURS, RC_SYNCS},
                     .applies = fetches_with_operator,
                     .quick = {"call flavour"},
                 });
