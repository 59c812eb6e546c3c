/* A queue lock after Mellor-Crummey and Scott, built from atomics, excludes. */
#include "support/test.h"

/* Ranks are stored plus one, so that zeroed memory means nobody. Rank 0 has the tail and the data.
 */
enum { NEXT, GRANTED, TAIL, DATA, CELLS, NOBODY = 0 };

static void acquire(const struct rc_window *w)
{
    rc_cell_fetch_op(w, w->rank, NEXT, MPI_REPLACE, NOBODY);
    rc_cell_fetch_op(w, w->rank, GRANTED, MPI_REPLACE, 0);

    /* Joining by compare-and-swap too keeps all updates of the tail to one kind of call. */
    int64_t last = NOBODY;
    for (int64_t found; (found = rc_cell_swap_if(w, 0, TAIL, last, w->rank + 1)) != last;)
        last = found;
    if (last == NOBODY ||
        !RC_CHECK("result", last > 0 && last <= w->size, "the tail holds %" PRId64, last))
        return;
    rc_cell_fetch_op(w, (int)last - 1, NEXT, MPI_REPLACE, w->rank + 1);
    rc_cell_await_change(w, w->rank, GRANTED, 0);
}

static void release(const struct rc_window *w)
{
    if (rc_cell_swap_if(w, 0, TAIL, w->rank + 1, NOBODY) == w->rank + 1)
        return;
    const int64_t next = rc_cell_await_change(w, w->rank, NEXT, NOBODY);
    rc_cell_fetch_op(w, (int)next - 1, GRANTED, MPI_REPLACE, 1);
}

static void lock_protects_a_counter(const struct rc_case *c)
{
    const int rounds = rc_rounds(15, 500);
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(CELLS));
    const struct rc_epoch epoch = rc_epoch_of(c, &window);

    rc_epoch_open(&epoch);
    for (int round = 0; round < rounds; round++) {
        acquire(&window);
        const int64_t value = rc_cell_get(&window, 0, DATA);
        rc_yield(c->comm);
        rc_cell_put(&window, 0, DATA, value + 1);
        release(&window);
    }
    rc_epoch_close(&epoch);
    RC_CHECK_EQUAL("exclusion", rc_cell_own(&window, c->sync, DATA),
                   c->rank == 0 ? rounds * c->size : 0);
    rc_window_close(&window);
}

RC_TEST(c_queue_lock, {
                          .section = "12.7.1",
                          .run = lock_protects_a_counter,
                          .traits = RC_CELL_SWAPS " target=all contended=yes + " RC_CELL_FETCHES
                                                  " op=replace target=all + " RC_CELL_PUTS
                                                  " target=all + " RC_CELL_GETS " target=all",
                          .fixed.sync = &rc_syncs[RC_LOCK_ALL],
                          .axes = {RC_FLAVOURS},
                      });
