/* Helpers for tests of protocols, such as locks and queues, rather than of data. They treat a
 * window as an array of int64_t, whose elements are called cells. They check nothing; the test says
 * what it expects. */
#ifndef RC_CELLS_H
#define RC_CELLS_H

#include "support/api/call.h"
#include "support/api/epoch.h"

#define RC_CELLS(count) ((size_t)(count) * sizeof(int64_t))

/* Traits: a call on one cell, and the calls that the functions below make. */
#define RC_ON_CELL " type=int64 elements=1"
#define RC_CELL_PUTS "call=put finish=flush" RC_ON_CELL
#define RC_CELL_GETS "call=get finish=flush" RC_ON_CELL
#define RC_CELL_FETCHES "call=fetch_and_op finish=flush" RC_ON_CELL
#define RC_CELL_SWAPS "call=compare_and_swap finish=flush" RC_ON_CELL

MPI_Aint rc_cell(const struct rc_window *window, int rank, int cell);

/* These belong in a passive epoch, and flush before they return. */
void rc_cell_put(const struct rc_window *window, int rank, int cell, int64_t value);
int64_t rc_cell_get(const struct rc_window *window, int rank, int cell);
int64_t rc_cell_fetch_op(const struct rc_window *window, int rank, int cell, MPI_Op op,
                         int64_t value);
int64_t rc_cell_swap_if(const struct rc_window *window, int rank, int cell, int64_t compare,
                        int64_t value);
/* Reads the cell atomically until it no longer holds `value`, and returns what it holds. */
int64_t rc_cell_await_change(const struct rc_window *window, int rank, int cell, int64_t value);

/* The buffers of a call on one int32 word. They must last until the call is complete. */
struct rc_word {
    int32_t old; /* what the word should hold, and so the comparand of a swap */
    int32_t operand;
    int32_t fetched;
};
/* The traits of such a call. */
#define RC_ON_WORD "op=replace elements=1"

/* Replaces the word by any call, or reads it if the call is a get. This is legal in any epoch, and
 * completes nothing but the call's request, if it has one. */
void rc_word_call(const struct rc_call *call, struct rc_word *word, MPI_Win win, int rank,
                  MPI_Aint displacement);
/* The value that the word has after that call. */
int32_t rc_word_after(const struct rc_call *call, struct rc_word word);

/* Reads a cell of this rank's own memory, between epochs of the given mode. */
int64_t rc_cell_own(const struct rc_window *window, const struct rc_sync *sync, int cell);

/* Collective. Adds up in plain C, so that no check rests on the library's reductions. */
int64_t rc_total(MPI_Comm comm, int64_t value);

/* An empty message, to order two ranks without completing any RMA. */
void rc_signal(MPI_Comm comm, int rank);
void rc_await_signal(MPI_Comm comm, int rank);

#endif
