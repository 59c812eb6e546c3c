/* An exclusive lock holds off every access, the owner's loads and stores too, from MPI_Win_lock to
 * MPI_Win_unlock: whatever the window has been through, and whatever the holder does meanwhile. */
#include "support/test.h"

struct parameters {
    const struct history *history;
    const struct extra_call *extra_call;
    const struct location *location;
};

enum { HOLDER, CONTENDER, FIRST_MARK = 1, LAST_MARK = 2 };

/* The empty epochs that both ranks have had on the window. */
static const struct history {
    const char *name;
    struct rc_sync sync;
    int epochs;
} histories[] = {
    {.name = "fresh"},
    {"lock_shared", {.mode = RC_LOCK_SHARED}, 1},
    {"lock_all", {.mode = RC_LOCK_ALL}, 1},
    {"fence", {.mode = RC_FENCE, .closing_assert = MPI_MODE_NOSUCCEED}, 1},
    {"pscw", {.mode = RC_PSCW}, 1},
    {"many_locks", {.mode = RC_LOCK}, 260},
    {"nocheck", {.mode = RC_LOCK_SHARED, .opening_assert = MPI_MODE_NOCHECK}, 1},
    {"all_nocheck", {.mode = RC_LOCK_ALL, .opening_assert = MPI_MODE_NOCHECK}, 1},
};

static const struct extra_call {
    const char *name;
} extra_calls[] = {{"nothing"}, {"flush_all"}, {"flush_local_all"}, {"sync"}, {"other_lock"}};
enum { FLUSH_ALL = 1, FLUSH_LOCAL_ALL, SYNC, OTHER_LOCK };

static void make_extra_call(const struct extra_call *extra_call, MPI_Win win, int other_rank)
{
    if (extra_call == &extra_calls[FLUSH_ALL])
        RC_MPI(MPI_Win_flush_all(win));
    if (extra_call == &extra_calls[FLUSH_LOCAL_ALL])
        RC_MPI(MPI_Win_flush_local_all(win));
    if (extra_call == &extra_calls[SYNC])
        RC_MPI(MPI_Win_sync(win));
    if (extra_call == &extra_calls[OTHER_LOCK]) {
        RC_MPI(MPI_Win_lock(MPI_LOCK_SHARED, other_rank, 0, win));
        RC_MPI(MPI_Win_unlock(other_rank, win));
    }
}

static const struct location {
    const char *name;
    int owner;
    bool direct; /* the owner loads and stores */
} locations[] = {{"at_holder", HOLDER, false},
                 {"at_rival", CONTENDER, false},
                 {"holder_stores", HOLDER, true},
                 {"rival_loads", CONTENDER, true}};

/* Replaces the word, and returns what it held. */
static int32_t mark(const struct rc_window *window, const struct location *location, int32_t value)
{
    struct rc_word word = {.operand = value};

    if (location->direct && location->owner == window->rank) {
        memcpy(&word.fetched, window->base, sizeof value);
        memcpy(window->base, &value, sizeof value);
    } else {
        rc_word_call(&rc_calls[RC_FETCH_AND_OP], &word, window->win, location->owner,
                     rc_displacement(window, location->owner, 0));
        RC_MPI(MPI_Win_flush(location->owner, window->win));
    }
    return word.fetched;
}

static void hold(const struct rc_case *c, const struct rc_window *window)
{
    const struct location *location = RC_PARAM(c, location);

    RC_MPI(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, location->owner, 0, window->win));
    mark(window, location, FIRST_MARK);
    make_extra_call(RC_PARAM(c, extra_call), window->win, !location->owner);
    rc_signal(c->comm, CONTENDER);
    rc_await_signal(c->comm, CONTENDER);
    rc_linger(c->comm);
    RC_CHECK_EQUAL("exclusion", mark(window, location, LAST_MARK), FIRST_MARK);
    RC_MPI(MPI_Win_unlock(location->owner, window->win));
}

/* One call and no flush: the epoch that libraries like to fold into a single message. */
static void contend(const struct rc_case *c, const struct rc_epoch *epoch, struct rc_word *word)
{
    const struct location *location = RC_PARAM(c, location);
    const struct rc_window *window = epoch->window;

    rc_await_signal(c->comm, HOLDER);
    rc_signal(c->comm, HOLDER);
    rc_epoch_enter(epoch);
    if (location->direct && location->owner == CONTENDER)
        RC_CHECK_EQUAL("exclusion", *(int32_t *)(void *)window->base, LAST_MARK);
    rc_word_call(c->call, word, window->win, location->owner,
                 rc_displacement(window, location->owner, 0));
    rc_epoch_leave(epoch);
    if (c->call->fetches)
        RC_CHECK_EQUAL("exclusion", word->fetched, word->old);
}

static void lock_holds(const struct rc_case *c)
{
    const struct history *history = RC_PARAM(c, history);
    const int owner = RC_PARAM(c, location)->owner;
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(2));
    const struct rc_epoch epoch = {&window, c->sync, (owner + c->size - c->rank) % c->size, 1};
    const bool passive = rc_sync_is_passive(&history->sync);
    const struct rc_epoch earlier = {&window, &history->sync, passive ? epoch.first : 1, 1};
    struct rc_word word = {.old = LAST_MARK, .operand = 3};
    int32_t left = 0;

    for (int i = 0; i < history->epochs && (c->rank <= CONTENDER || !passive); i++) {
        rc_epoch_enter(&earlier);
        rc_epoch_leave(&earlier);
    }
    RC_MPI(MPI_Barrier(c->comm));
    if (c->rank == HOLDER)
        hold(c, &window);
    if (c->rank == CONTENDER)
        contend(c, &epoch, &word);
    RC_MPI(MPI_Barrier(c->comm));
    rc_window_load(&window, c->sync, 0, &left, sizeof left);
    if (c->rank == owner)
        RC_CHECK_EQUAL("exclusion", left, rc_word_after(c->call, word));
    rc_window_close(&window);
}

/* The two ranks get past the barrier only if both hold their locks at once. */
static void windows_have_their_own_locks(const struct rc_case *c)
{
    struct rc_window windows[] = {rc_window_zeroed(c, RC_CELLS(2)),
                                  rc_window_zeroed(c, RC_CELLS(2))};
    const struct rc_window *own = &windows[c->rank % 2];

    if (c->rank <= CONTENDER) {
        RC_MPI(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, own->win));
        rc_cell_put(own, 0, 0, 10 + c->rank);
    }
    RC_MPI(MPI_Barrier(c->comm));
    if (c->rank <= CONTENDER) {
        RC_CHECK_EQUAL("result", rc_cell_get(own, 0, 0), 10 + c->rank);
        RC_MPI(MPI_Win_unlock(0, own->win));
    }
    rc_window_close(&windows[0]);
    rc_window_close(&windows[1]);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    const struct history *history = RC_PARAM(c, history);

    rc_state(traits, RC_ON_WORD " target=all + call=fetch_and_op sync=lock target=all " RC_ON_WORD);
    if (history->epochs > 0)
        rc_state(traits, "after=%s + call=none sync=%s%s", rc_syncs[history->sync.mode].name,
                 rc_syncs[history->sync.mode].name,
                 history->sync.opening_assert ? " assert=nocheck" : "");
}

RC_TEST(c_lock_scope,
        {
            .section = "12.5.3",
            .run = lock_holds,
            .describe = describe,
            .axes = {RC_FLAVOURS, RC_PASSIVE_SYNCS, RC_PARAM_AXIS("history", history, histories),
                     RC_PARAM_AXIS("meanwhile", extra_call, extra_calls),
                     RC_PARAM_AXIS("place", location, locations),
                     RC_AXIS_SLICE("call", call, rc_calls, RC_RGET + 1)},
            .min_ranks = 2,
            .quick = {"history"},
            .native_only = true,
        },
        {
            .name = "two_windows",
            .section = "12.5.3",
            .run = windows_have_their_own_locks,
            .traits = RC_CELL_PUTS " target=all windows=2 + " RC_CELL_GETS " target=all windows=2",
            .axes = {RC_FLAVOURS},
            .min_ranks = 2,
        });
