/* A rank that only polls its own window, with an atomic read and a flush, still lets others lock
 * that window and write to it. Programs rely on that, but the standard promises progress only in
 * calls that block or test. */
#include "support/test.h"

struct parameters {
    const struct flush *flush;
};

enum { OWNER, WRITER, MARK = 100 };

static const struct flush {
    const char *name;
    bool of_all;
} flushes[] = {{"flush", false}, {"flush_all", true}};

/* This loop must make no other MPI call, which could make the progress in the flush's place. */
static int64_t await_mark(const struct rc_case *c, const struct rc_window *window)
{
    int64_t found = 0;

    while (found == 0) {
        RC_MPI_POLL(MPI_Fetch_and_op(NULL, &found, MPI_INT64_T, OWNER, rc_cell(window, OWNER, 0),
                                     MPI_NO_OP, window->win));
        if (RC_PARAM(c, flush)->of_all)
            RC_MPI_POLL(MPI_Win_flush_all(window->win));
        else
            RC_MPI_POLL(MPI_Win_flush(OWNER, window->win));
    }
    return found;
}

static void writer_gets_in(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(1));

    if (c->rank == OWNER) {
        RC_MPI(MPI_Win_lock_all(0, window.win));
        rc_signal(c->comm, WRITER);
        RC_CHECK_EQUAL("target", await_mark(c, &window), MARK);
        RC_MPI(MPI_Win_unlock_all(window.win));
    }
    if (c->rank == WRITER) {
        rc_await_signal(c->comm, OWNER);
        rc_stay_outside_mpi();
        RC_MPI(MPI_Win_lock(MPI_LOCK_SHARED, OWNER, 0, window.win));
        RC_CHECK_EQUAL("result", rc_cell_fetch_op(&window, OWNER, 0, MPI_SUM, MARK), 0);
        RC_MPI(MPI_Win_unlock(OWNER, window.win));
    }
    rc_window_close(&window);
}

RC_TEST(c_polling_owner, {
                             .section = "12.7.3",
                             .run = writer_gets_in,
                             .traits = "call=fetch_and_op op=no_op target=self" RC_ON_CELL
                                       " + " RC_CELL_FETCHES " sync=lock_shared owner=first",
                             .fixed.sync = &rc_syncs[RC_LOCK_ALL],
                             .axes = {RC_FLAVOURS, RC_PARAM_AXIS("finish", flush, flushes)},
                             .min_ranks = 2,
                             .native_only = true,
                             .advisory = true,
                             .full_only = true,
                         });
