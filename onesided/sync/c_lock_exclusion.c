/* An exclusive lock excludes every other lock, in either order, and shared locks coexist. */
#include "support/test.h"

struct parameters {
    const struct pairing *pairing;
    const struct owner *owner;
};

enum { HOLDER, CONTENDER, MARK = 100 };

static const struct pairing {
    const char *name;
    enum rc_mode held;
    enum rc_mode wanted;
} pairings[] = {
    {"exclusive_exclusive", RC_LOCK, RC_LOCK}, {"exclusive_shared", RC_LOCK, RC_LOCK_SHARED},
    {"exclusive_all", RC_LOCK, RC_LOCK_ALL},   {"shared_exclusive", RC_LOCK_SHARED, RC_LOCK},
    {"all_exclusive", RC_LOCK_ALL, RC_LOCK},
};

/* Whose memory is locked; with two ranks, the last is the contender. */
static const struct owner {
    const char *name;
    int rank;
} owners[] = {{"at_holder", HOLDER}, {"at_last_rank", -1}};

static void lock(enum rc_mode mode, int rank, MPI_Win win)
{
    if (mode == RC_LOCK_ALL)
        RC_MPI(MPI_Win_lock_all(0, win));
    else
        RC_MPI(MPI_Win_lock(mode == RC_LOCK ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, rank, 0, win));
}

static void unlock(enum rc_mode mode, int rank, MPI_Win win)
{
    if (mode == RC_LOCK_ALL)
        RC_MPI(MPI_Win_unlock_all(win));
    else
        RC_MPI(MPI_Win_unlock(rank, win));
}

/* MPI_Win_lock may return before the lock is held, so the holder first completes an operation. When
 * the contender says that it is about to lock, the holder waits a while, and then writes a mark. A
 * contender that does not find the mark got the lock too early. */
static void hold(const struct rc_window *window, enum rc_mode mode, int owner)
{
    lock(mode, owner, window->win);
    rc_cell_fetch_op(window, owner, 0, MPI_NO_OP, 0);
    rc_signal(window->comm, CONTENDER);
    rc_await_signal(window->comm, CONTENDER);
    rc_linger(window->comm);
    const int64_t found = rc_cell_fetch_op(window, owner, 0, MPI_SUM, MARK);
    unlock(mode, owner, window->win);
    RC_CHECK("exclusion", found == 0, "another rank wrote to rank %d while the lock was held",
             owner);
}

static void contend(const struct rc_window *window, enum rc_mode mode, int owner)
{
    rc_await_signal(window->comm, HOLDER);
    rc_signal(window->comm, HOLDER);
    lock(mode, owner, window->win);
    const int64_t found = rc_cell_fetch_op(window, owner, 0, MPI_SUM, 1);
    unlock(mode, owner, window->win);
    RC_CHECK("exclusion", found == MARK, "the lock on rank %d was granted while another held it",
             owner);
}

static void contender_waits_for_holder(const struct rc_case *c)
{
    const struct pairing *pairing = RC_PARAM(c, pairing);
    const struct owner *location = RC_PARAM(c, owner);
    const int owner = (location->rank + c->size) % c->size;
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(1));

    if (c->rank == HOLDER)
        hold(&window, pairing->held, owner);
    if (c->rank == CONTENDER)
        contend(&window, pairing->wanted, owner);
    RC_MPI(MPI_Barrier(c->comm));
    RC_CHECK_EQUAL("target", rc_cell_own(&window, c->sync, 0), c->rank == owner ? MARK + 1 : 0);
    rc_window_close(&window);
}

/* Each rank gets past the barrier only if all hold the lock at once. */
static void shared_locks_coexist(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(1));
    const enum rc_mode mode = c->rank % 2 ? RC_LOCK_SHARED : c->sync->mode;

    lock(mode, 0, window.win);
    rc_cell_fetch_op(&window, 0, 0, MPI_SUM, 1);
    RC_MPI(MPI_Barrier(c->comm));
    RC_CHECK_EQUAL("target", rc_cell_fetch_op(&window, 0, 0, MPI_NO_OP, 0), c->size);
    unlock(mode, 0, window.win);
    rc_window_close(&window);
}

static void read_then_write_is_safe(const struct rc_case *c)
{
    const int rounds = rc_rounds(30, 1000);
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(1));

    for (int round = 0; round < rounds; round++) {
        lock(RC_LOCK, 0, window.win);
        rc_cell_put(&window, 0, 0, rc_cell_get(&window, 0, 0) + 1);
        unlock(RC_LOCK, 0, window.win);
        rc_yield(c->comm);
    }
    RC_MPI(MPI_Barrier(c->comm));
    RC_CHECK_EQUAL("exclusion", rc_cell_own(&window, c->sync, 0),
                   c->rank == 0 ? rounds * c->size : 0);
    rc_window_close(&window);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    rc_state(traits, RC_CELL_FETCHES " target=all window_bytes=8 owner=%s",
             RC_PARAM(c, owner) == owners ? "first" : "last");
}

RC_TEST(c_lock_exclusion,
        {
            .section = "12.5.3",
            .run = contender_waits_for_holder,
            .describe = describe,
            .axes = {RC_FLAVOURS, RC_PARAM_AXIS("pairing", pairing, pairings),
                     RC_PARAM_AXIS("place", owner, owners)},
            .min_ranks = 2,
        },
        {
            .name = "coexist",
            .section = "12.5.3",
            .run = shared_locks_coexist,
            .traits = RC_CELL_FETCHES " target=all owner=first",
            .axes = {RC_FLAVOURS, RC_AXIS_SLICE("sync", sync, rc_syncs + RC_LOCK_SHARED, 2)},
            .min_ranks = 2,
        },
        {
            .name = "counter",
            .section = "12.5.3",
            .run = read_then_write_is_safe,
            .traits = RC_CELL_PUTS " target=all owner=first + " RC_CELL_GETS
                                   " target=all owner=first",
            .axes = {RC_FLAVOURS},
            .min_ranks = 2,
        });
