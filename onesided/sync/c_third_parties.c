/* What two ranks do at a third is ordered and exclusive as if one of them owned the memory. */
#include "support/test.h"

struct parameters {
    const struct ending *ending;
};

enum { FIRST, SECOND, OWNER };

static const struct ending {
    const char *name;
} endings[] = {{"at_end"}, {"flush"}, {"flush_all"}};

/* Ranks 0 and 1 alternately access a word of rank 2, which only waits. Each tells the other by a
 * message that its call is complete, and the other must then find the new value. */
static void completed_call_is_seen_by_all(const struct rc_case *c)
{
    const ptrdiff_t ending = RC_PARAM(c, ending) - endings;
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(2));
    const struct rc_epoch epoch = {&window, c->sync, (OWNER + c->size - c->rank) % c->size, 1};
    const struct rc_call *calls[] = {c->call, &rc_calls[RC_GET], &rc_calls[RC_GET_ACCUMULATE]};
    int32_t held = 0;

    if (c->rank < OWNER && ending > 0)
        rc_epoch_enter(&epoch);
    for (int32_t turn = 0; c->rank < OWNER && turn < 6; turn++) {
        const struct rc_call *call = calls[turn % 3];
        struct rc_word word = {.old = held, .operand = 100 + turn};
        held = rc_word_after(call, word);
        if (turn % 2 != c->rank) {
            rc_await_signal(c->comm, !c->rank);
            continue;
        }
        if (ending == 0)
            rc_epoch_enter(&epoch);
        rc_word_call(call, &word, window.win, OWNER, rc_displacement(&window, OWNER, 0));
        if (ending == 0)
            rc_epoch_leave(&epoch);
        else if (ending == 1)
            RC_MPI(MPI_Win_flush(OWNER, window.win));
        else
            RC_MPI(MPI_Win_flush_all(window.win));
        rc_signal(c->comm, !c->rank);
        if (call->fetches)
            RC_CHECK_EQUAL("completion", word.fetched, word.old);
    }
    if (c->rank < OWNER && ending > 0)
        rc_epoch_leave(&epoch);
    rc_window_close(&window);
}

static bool can_take_turns(const struct rc_case *c)
{
    return c->call->effect != RC_READS &&
           (RC_PARAM(c, ending) == endings || c->sync->mode != RC_LOCK);
}

/* Rank 2 wants its own window exclusively. One reader leaves at once, and the other stays. */
static void writer_waits_for_every_reader(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(2));
    const struct rc_epoch epoch = {&window, c->sync, (OWNER + c->size - c->rank) % c->size, 1};

    for (int stayer = FIRST; stayer <= SECOND; stayer++) {
        if (c->rank < OWNER) {
            rc_epoch_enter(&epoch);
            rc_cell_get(&window, OWNER, 0);
        }
        RC_MPI(MPI_Barrier(c->comm));
        if (c->rank == stayer) {
            rc_await_signal(c->comm, !stayer);
            rc_await_signal(c->comm, OWNER);
            rc_linger(c->comm);
            RC_CHECK_EQUAL("exclusion", rc_cell_get(&window, OWNER, 0), stayer);
        }
        if (c->rank < OWNER)
            rc_epoch_leave(&epoch);
        if (c->rank == !stayer || c->rank == OWNER)
            rc_signal(c->comm, stayer);
        if (c->rank == OWNER)
            rc_window_store(&window, c->sync, 0, &(int64_t){stayer + 1}, sizeof(int64_t));
        RC_MPI(MPI_Barrier(c->comm));
    }
    rc_window_close(&window);
}

/* Each rank moves amounts between two others, with both locked. The flushed get makes sure that the
 * lower rank's lock is held first, so there is no deadlock. */
static void several_locks_all_hold(const struct rc_case *c)
{
    const int rounds = rc_rounds(4, 40);
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(2));
    const int next = (c->rank + 1) % c->size;
    const int after = (c->rank + 2) % c->size;
    const int ranks[] = {next < after ? next : after, next < after ? after : next};

    for (int round = 0; round < rounds; round++) {
        int64_t balances[2];
        for (int i = 0; i < 2; i++) {
            RC_MPI(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, ranks[i], 0, window.win));
            balances[i] = rc_cell_get(&window, ranks[i], 0);
        }
        for (int i = round % 2, left = 2; left > 0; left--, i = !i) {
            rc_yield(c->comm);
            rc_cell_put(&window, ranks[i], 0, balances[i] + (ranks[i] == next ? 1000 : 1));
            RC_MPI(MPI_Win_unlock(ranks[i], window.win));
        }
    }
    RC_MPI(MPI_Barrier(c->comm));
    RC_CHECK_EQUAL("exclusion", rc_cell_own(&window, c->sync, 0), 1001 * rounds);
    rc_window_close(&window);
}

/* All ranks add to one word of the last, with nothing between their calls. */
static void no_origin_is_forgotten(const struct rc_case *c)
{
    enum { CALLS = 20 };
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(2));
    const struct rc_epoch epoch = rc_epoch_of(c, &window);
    const int64_t all = (int64_t)CALLS * c->size;
    int64_t tickets[CALLS] = {0};
    int64_t sum = 0;
    int64_t one = 1;

    rc_epoch_open(&epoch);
    for (int i = 0; i < CALLS; i++) {
        const struct rc_operation operation =
            rc_plain_operation(&window, c->size - 1, 0, 1, MPI_INT64_T, MPI_SUM, &one, &tickets[i]);
        rc_call_and_wait(c->call, &operation);
    }
    rc_epoch_close(&epoch);
    for (int i = 0; i < CALLS; i++)
        sum += tickets[i];
    RC_CHECK_EQUAL("atomicity", rc_total(c->comm, sum), c->call->fetches ? all * (all - 1) / 2 : 0);
    RC_CHECK_EQUAL("atomicity", rc_cell_own(&window, c->sync, 0), c->rank == c->size - 1 ? all : 0);
    rc_window_close(&window);
}

static bool accumulates(const struct rc_case *c)
{
    return c->call->effect == RC_ACCUMULATES && !c->call->has_request;
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    const char *finish = RC_PARAM(c, ending)->name;

    rc_state(traits, RC_ON_WORD " finish=%s + call=get elements=1 finish=%s", finish, finish);
    rc_state(traits, "+ call=get_accumulate " RC_ON_WORD " finish=%s", finish);
}

#define THREE_RANKS .min_ranks = 3, .native_only = true

RC_TEST(c_third_parties,
        {THREE_RANKS, .name = "visible", .section = "12.7", .run = completed_call_is_seen_by_all,
         .describe = describe,
         .axes = {RC_FLAVOURS, RC_PASSIVE_SYNCS, RC_PARAM_AXIS("ending", ending, endings),
                  RC_AXIS_SLICE("call", call, rc_calls, RC_RGET)},
         .applies = can_take_turns, .quick = {"sync ending"}},
        {THREE_RANKS, .name = "readers", .section = "12.5.3", .run = writer_waits_for_every_reader,
         .traits = RC_CELL_GETS,
         .axes = {RC_FLAVOURS, RC_AXIS_SLICE("sync", sync, rc_syncs + RC_LOCK_SHARED, 2)}},
        {THREE_RANKS, .name = "two_locks", .section = "12.5.3", .run = several_locks_all_hold,
         .traits = RC_CELL_PUTS " + " RC_CELL_GETS, .axes = {RC_FLAVOURS}},
        {THREE_RANKS, .name = "one_word", .section = "12.7.1", .run = no_origin_is_forgotten,
         .traits = "contended=yes outstanding=20 owner=last" RC_ON_CELL,
         .fixed.target = &rc_targets[RC_ALL], .axes = {RC_FLAVOURS, RC_SHARING_SYNCS, RC_CALLS},
         .applies = accumulates, .quick = {"sync call"}});
