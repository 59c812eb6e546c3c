/* A stencil on a periodic grid, split by columns with halos put into the neighbours, gives what
 * one process computes for the same part of the grid. */
#include "support/test.h"

enum { ROWS = 9, COLUMNS = 4, WIDTH = COLUMNS + 2, STEPS = 4 };

static int64_t stencil(int64_t left, int64_t centre, int64_t right)
{
    return (3 * left + 5 * centre + 7 * right) % 1000003;
}

static int64_t serial_value(const struct rc_case *c, int row, int column, int steps)
{
    const int columns = COLUMNS * c->size;
    int64_t line[2 * STEPS + 1];

    for (int i = 0; i <= 2 * steps; i++) {
        const int at = (column - steps + i + STEPS * columns) % columns;
        line[i] = (int64_t)(rc_mix(c->seed + (uint64_t)row, (uint64_t)at) % 1000);
    }
    for (int length = 2 * steps - 1; length > 0; length -= 2)
        for (int i = 0; i < length; i++)
            line[i] = stencil(line[i], line[i + 1], line[i + 2]);
    return line[0];
}

static void exchange(const struct rc_case *c, const struct rc_window *w, int64_t grid[ROWS][WIDTH],
                     MPI_Datatype column)
{
    const struct rc_epoch epoch = rc_epoch_of(c, w);
    const int left = (c->rank + c->size - 1) % c->size;
    const int right = (c->rank + 1) % c->size;

    rc_window_store(w, c->sync, 0, grid, w->bytes);
    rc_epoch_open(&epoch);
    RC_MPI(MPI_Put(&grid[0][1], 1, column, left, rc_cell(w, left, WIDTH - 1), 1, column, w->win));
    RC_MPI(MPI_Put(&grid[0][COLUMNS], 1, column, right, rc_cell(w, right, 0), 1, column, w->win));
    rc_epoch_close(&epoch);
    rc_window_load(w, c->sync, 0, grid, w->bytes);
}

static void advance(int64_t line[WIDTH])
{
    int64_t old[WIDTH];

    memcpy(old, line, sizeof old);
    for (int i = 1; i <= COLUMNS; i++)
        line[i] = stencil(old[i - 1], old[i], old[i + 1]);
}

static void grid_matches_serial_run(const struct rc_case *c)
{
    int64_t grid[ROWS][WIDTH] = {{0}};
    struct rc_window window = rc_window_zeroed(c, sizeof grid);
    MPI_Datatype column;

    RC_MPI(MPI_Type_vector(ROWS, 1, WIDTH, MPI_INT64_T, &column));
    RC_MPI(MPI_Type_commit(&column));
    for (int row = 0; row < ROWS; row++)
        for (int i = 0; i < COLUMNS; i++)
            grid[row][i + 1] = serial_value(c, row, c->rank * COLUMNS + i, 0);
    for (int step = 0; step < STEPS; step++) {
        exchange(c, &window, grid, column);
        for (int row = 0; row < ROWS; row++)
            advance(grid[row]);
    }
    for (int row = 0; row < ROWS; row++)
        for (int i = 0; i < COLUMNS; i++)
            RC_CHECK_EQUAL("target", grid[row][i + 1],
                           serial_value(c, row, c->rank * COLUMNS + i, STEPS));
    RC_MPI(MPI_Type_free(&column));
    rc_window_close(&window);
}

RC_TEST(c_halo_exchange,
        {
            .section = "12.3.1",
            .run = grid_matches_serial_run,
            .traits = "call=put type=int64 elements=9 origin_layout=vector target_layout=vector",
            .fixed.target = &rc_targets[RC_ALL],
            .axes = {RC_FLAVOURS,
                     RC_AXIS_SLICE("sync", sync, rc_syncs + RC_LOCK_SHARED, RC_MODE_COUNT - 1)},
        });
