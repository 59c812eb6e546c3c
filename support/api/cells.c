#include "support/api/cells.h"

#include "support/runtime/check.h"

#include <stdlib.h>

MPI_Aint rc_cell(const struct rc_window *window, int rank, int cell)
{
    return rc_displacement(window, rank, RC_CELLS(cell));
}

void rc_cell_put(const struct rc_window *window, int rank, int cell, int64_t value)
{
    RC_MPI(MPI_Put(&value, 1, MPI_INT64_T, rank, rc_cell(window, rank, cell), 1, MPI_INT64_T,
                   window->win));
    RC_MPI(MPI_Win_flush(rank, window->win));
}

int64_t rc_cell_get(const struct rc_window *window, int rank, int cell)
{
    int64_t value = INT64_MIN;
    RC_MPI(MPI_Get(&value, 1, MPI_INT64_T, rank, rc_cell(window, rank, cell), 1, MPI_INT64_T,
                   window->win));
    RC_MPI(MPI_Win_flush(rank, window->win));
    return value;
}

static int64_t poll_fetch_op(const struct rc_window *window, int rank, int cell, MPI_Op op,
                             int64_t value)
{
    int64_t old = INT64_MIN;
    RC_MPI_POLL(MPI_Fetch_and_op(&value, &old, MPI_INT64_T, rank, rc_cell(window, rank, cell), op,
                                 window->win));
    RC_MPI_POLL(MPI_Win_flush(rank, window->win));
    return old;
}

int64_t rc_cell_fetch_op(const struct rc_window *window, int rank, int cell, MPI_Op op,
                         int64_t value)
{
    rc_progress();
    return poll_fetch_op(window, rank, cell, op, value);
}

int64_t rc_cell_swap_if(const struct rc_window *window, int rank, int cell, int64_t compare,
                        int64_t value)
{
    int64_t old = INT64_MIN;
    RC_MPI(MPI_Compare_and_swap(&value, &compare, &old, MPI_INT64_T, rank,
                                rc_cell(window, rank, cell), window->win));
    RC_MPI(MPI_Win_flush(rank, window->win));
    return old;
}

int64_t rc_cell_await_change(const struct rc_window *window, int rank, int cell, int64_t value)
{
    for (;; rc_yield(window->comm)) {
        const int64_t found = poll_fetch_op(window, rank, cell, MPI_NO_OP, 0);
        if (found != value)
            return found;
    }
}

void rc_word_call(const struct rc_call *call, struct rc_word *word, MPI_Win win, int rank,
                  MPI_Aint displacement)
{
    const struct rc_operation operation = {
        .origin = {&word->operand, 1, MPI_INT32_T},
        .result = {&word->fetched, 1, MPI_INT32_T},
        .target = {NULL, 1, MPI_INT32_T},
        .compare = &word->old,
        .rank = rank,
        .displacement = displacement,
        .op = MPI_REPLACE,
        .win = win,
    };

    word->fetched = ~word->old;
    rc_call_and_wait(call, &operation);
}

int32_t rc_word_after(const struct rc_call *call, struct rc_word word)
{
    return call->effect == RC_READS ? word.old : word.operand;
}

int64_t rc_cell_own(const struct rc_window *window, const struct rc_sync *sync, int cell)
{
    int64_t value = 0;
    rc_window_load(window, sync, RC_CELLS(cell), &value, sizeof value);
    return value;
}

int64_t rc_total(MPI_Comm comm, int64_t value)
{
    int64_t total = 0;
    int size = 0;

    RC_MPI(MPI_Comm_size(comm, &size));
    int64_t *values = rc_alloc((size_t)size, sizeof *values);
    RC_MPI(MPI_Allgather(&value, 1, MPI_INT64_T, values, 1, MPI_INT64_T, comm));
    for (int i = 0; i < size; i++)
        total = (int64_t)((uint64_t)total + (uint64_t)values[i]);
    free(values);
    return total;
}

void rc_signal(MPI_Comm comm, int rank)
{
    RC_MPI(MPI_Send(NULL, 0, MPI_BYTE, rank, 0, comm));
}

void rc_await_signal(MPI_Comm comm, int rank)
{
    RC_MPI(MPI_Recv(NULL, 0, MPI_BYTE, rank, 0, comm, MPI_STATUS_IGNORE));
}
