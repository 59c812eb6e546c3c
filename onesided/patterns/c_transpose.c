/* A matrix that is split by rows is transposed by datatypes alone, with one call for each pair
 * of ranks. */
#include "support/test.h"

enum { BLOCK = 7 };

static int64_t entry(int row, int column)
{
    return 100000 * (int64_t)row + column + 1;
}

/* A square block of a rank's rows, read row by row or column by column. */
static MPI_Datatype block_type(int width, bool by_columns)
{
    MPI_Datatype line;
    MPI_Datatype block;

    RC_MPI(MPI_Type_vector(BLOCK, 1, by_columns ? width : 1, MPI_INT64_T, &line));
    RC_MPI(MPI_Type_create_hvector(BLOCK, 1, (MPI_Aint)RC_CELLS(by_columns ? 1 : width), line,
                                   &block));
    RC_MPI(MPI_Type_commit(&block));
    RC_MPI(MPI_Type_free(&line));
    return block;
}

static void move_blocks(const struct rc_case *c, const struct rc_window *window, int64_t *rows)
{
    const struct rc_epoch epoch = rc_epoch_of(c, window);
    MPI_Datatype by_rows = block_type(BLOCK * c->size, false);
    MPI_Datatype by_columns = block_type(BLOCK * c->size, true);

    rc_epoch_open(&epoch);
    for (int rank = 0; rank < c->size; rank++) {
        int64_t *block = rows + (ptrdiff_t)rank * BLOCK;
        struct rc_operation operation = rc_plain_operation(window, rank, RC_CELLS(c->rank * BLOCK),
                                                           1, by_rows, MPI_SUM, block, block);
        operation.target.type = by_columns;
        rc_call_and_wait(c->call, &operation);
    }
    rc_epoch_close(&epoch);
    RC_MPI(MPI_Type_free(&by_rows));
    RC_MPI(MPI_Type_free(&by_columns));
}

static void matrix_is_transposed(const struct rc_case *c)
{
    const int width = BLOCK * c->size;
    const bool pulls = c->call->effect == RC_READS;
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(BLOCK * width));
    int64_t *rows = rc_buffer_new(window.bytes);

    for (int i = 0; i < BLOCK * width; i++)
        rows[i] = entry(c->rank * BLOCK + i / width, i % width);
    if (pulls)
        rc_window_store(&window, c->sync, 0, rows, window.bytes);
    move_blocks(c, &window, rows);
    if (!pulls)
        rc_window_load(&window, c->sync, 0, rows, window.bytes);
    for (int i = 0; i < BLOCK * width; i++)
        RC_CHECK_EQUAL(pulls ? "result" : "target", rows[i],
                       entry(i % width, c->rank * BLOCK + i / width));
    rc_buffer_free(rows, window.bytes, "matrix");
    rc_window_close(&window);
}

RC_TEST(
    c_transpose,
    {
        .section = "12.3",
        .run = matrix_is_transposed,
        .traits =
            "type=int64 elements=49 origin_layout=vector result_layout=vector target_layout=vector",
        .fixed.target = &rc_targets[RC_ALL],
        .axes = {RC_FLAVOURS,
                 RC_AXIS_SLICE("sync", sync, rc_syncs + RC_LOCK_SHARED, RC_MODE_COUNT - 1),
                 RC_AXIS_SLICE("call", call, rc_calls, RC_GET_ACCUMULATE)},
        .quick = {"flavour call", "sync call"},
    });
