/* Accumulates that reach a target while it is still answering a fetch keep their order. */
#include "support/test.h"

/* A fetch of LONG cells is not answered until its origin takes the data. STEPS accumulates fill
 * several messages. */
enum { LONG = 1 << 15, STEPS = 1000 };

static void start_long_fetch(const struct rc_window *window, int target, int64_t *result)
{
    RC_MPI(MPI_Get_accumulate(NULL, 0, MPI_INT64_T, result, LONG, MPI_INT64_T, target,
                              rc_cell(window, target, 0), LONG, MPI_INT64_T, MPI_NO_OP,
                              window->win));
}

/* Step i stores i in cells i and i + 1, so a cell tells which of two steps came last.
 * Section 12.7.1 leaves accumulates undefined whose types overlap with different sizes or
 * displacements. That is about elements that overlap in part. Here two calls share whole elements
 * of one predefined type, and atomicity and order are promised element by element. */
static void make_steps(const struct rc_window *window, int target, int64_t (*operands)[2])
{
    for (int i = 0; i < STEPS; i++) {
        operands[i][0] = operands[i][1] = i;
        RC_MPI(MPI_Accumulate(operands[i], 2, MPI_INT64_T, target,
                              rc_cell(window, target, LONG + i), 2, MPI_INT64_T, MPI_REPLACE,
                              window->win));
    }
}

static void waiting_calls_keep_order(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(LONG + STEPS + 1));
    const struct rc_epoch epoch = {&window, &rc_syncs[RC_LOCK_ALL], .count = c->size};
    int64_t *result = rc_buffer_new(RC_CELLS(LONG));
    int64_t operands[STEPS][2];
    int64_t stored[STEPS];

    rc_epoch_open(&epoch);
    if (c->rank == 1) {
        /* Some libraries send nothing until they know that they have the lock. */
        RC_CHECK_EQUAL("result", rc_cell_get(&window, 0, 0), 0);
        start_long_fetch(&window, 0, result);
        make_steps(&window, 0, operands);
        rc_stay_outside_mpi();
    }
    rc_epoch_close(&epoch);
    rc_window_load(&window, epoch.sync, RC_CELLS(LONG), stored, sizeof stored);
    for (int i = 0; c->rank == 0 && i < STEPS; i++)
        RC_CHECK("order", stored[i] == i, "accumulate %d should have come after accumulate %jd", i,
                 (intmax_t)stored[i]);
    rc_window_close(&window);
    rc_buffer_free(result, RC_CELLS(LONG), "result buffer");
}

RC_TEST(c_queued_order,
        {
            .section = "12.7.2",
            .run = waiting_calls_keep_order,
            .traits = "call=get_accumulate op=no_op type=int64 elements=32768 sync=lock_all + "
                      "call=accumulate op=replace type=int64 elements=2 sync=lock_all ordered=yes "
                      "previous=get_accumulate outstanding=1000",
            .min_ranks = 2,
            .native_only = true,
        });
