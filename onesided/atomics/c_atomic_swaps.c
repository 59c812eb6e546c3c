/* Under real contention, swaps neither lose nor duplicate a value, and a maximum never falls. */
#include "support/test.h"

struct parameters {
    const struct rc_hint *hint;
};

struct race {
    const struct rc_case *c;
    struct rc_window window;
    int64_t held; /* the value that this rank last saw or took */
    int64_t wins;
    int64_t balance;
};

/* Makes the case's call on the first element of rank 0, in the case's type. */
static int64_t exchange(const struct race *race, MPI_Op op, int64_t operand, int64_t compare)
{
    const struct rc_type *type = race->c->type;
    int64_t buffers[3] = {0};
    struct rc_operation operation =
        rc_plain_operation(&race->window, 0, 0, 1, type->mpi, op, &buffers[0], &buffers[1]);

    rc_value_store(type, &buffers[0], &(struct rc_value){{{.bits = (uint64_t)operand}}});
    rc_value_store(type, &buffers[2], &(struct rc_value){{{.bits = (uint64_t)compare}}});
    operation.compare = &buffers[2];
    rc_call_and_wait(race->c->call, &operation);
    RC_MPI(MPI_Win_flush(0, race->window.win));
    return (int64_t)rc_value_load(type, &buffers[1]).fields[0].bits;
}

/* Returns the final value, on every rank. */
static int64_t run_race(struct race *race, const char *op, bool (*step)(void *context))
{
    const struct rc_case *c = race->c;
    int64_t cell = 0;

    race->window = rc_window_hinted(c, sizeof cell, rc_hint_text(RC_PARAM(c, hint), op).text);
    rc_contend_at_first_rank(c, &race->window, step, race, &cell);
    rc_window_close(&race->window);
    return rc_total(c->comm, (int64_t)rc_value_load(c->type, &cell).fields[0].bits);
}

static bool try_to_increment(void *context)
{
    struct race *race = context;
    const int64_t found = exchange(race, MPI_REPLACE, race->held + 1, race->held);
    const bool won = found == race->held;

    race->wins += won;
    race->held = found + won;
    if (won && race->wins % 16 == 0)
        rc_give_way(race->c->comm);
    return !won;
}

static void each_comparand_wins_once(const struct rc_case *c)
{
    struct race race = {.c = c};
    const int64_t final = run_race(&race, "cswap", try_to_increment);

    RC_CHECK_EQUAL("atomicity", final, rc_total(c->comm, race.wins));
}

static bool trade_a_token(void *context)
{
    struct race *race = context;
    const int64_t token = (int64_t)(rc_mix((uint64_t)race->c->rank, (uint64_t)race->wins++) >> 34);
    const int64_t taken = exchange(race, MPI_REPLACE, token, 0);
    const bool foreign = taken != race->held;

    race->balance += token - taken;
    race->held = token;
    return foreign;
}

static void tokens_are_conserved(const struct rc_case *c)
{
    struct race race = {.c = c};
    const int64_t final = run_race(&race, "replace", trade_a_token);

    RC_CHECK_EQUAL("atomicity", final, rc_total(c->comm, race.balance));
}

/* Each rank offers a little more than the maximum that it last saw. The amounts vary, so that an
 * update which is not atomic can overwrite a greater value, and the maximum is seen to fall. */
static bool outbid(void *context)
{
    struct race *race = context;
    const int64_t bid =
        race->held + 1 + (int64_t)(rc_mix((uint64_t)race->c->rank, (uint64_t)race->wins++) % 16);
    const int64_t found = exchange(race, MPI_MAX, bid, 0);

    RC_CHECK("atomicity", found >= race->held, "the maximum fell from %" PRId64 " to %" PRId64,
             race->held, found);
    const bool foreign = found != race->held;
    race->held = found > bid ? found : bid;
    if (!foreign && race->wins % 16 == 0)
        rc_give_way(race->c->comm);
    return foreign;
}

static void maximum_never_falls(const struct rc_case *c)
{
    struct race race = {.c = c};
    const int64_t final = run_race(&race, "max", outbid);

    RC_CHECK("atomicity", final >= race.held, "the maximum fell from %" PRId64 " to %" PRId64,
             race.held, final);
}

/* Locks and hints vary one at a time. */
static bool is_wide_integer(const struct rc_case *c)
{
    return (c->type == &rc_types[RC_INT32] || c->type == &rc_types[RC_INT64]) &&
           (RC_PARAM(c, hint) == rc_hints || c->sync == rc_racing_locks);
}

static bool fetches_wide_integer(const struct rc_case *c)
{
    return c->call->fetches && c->call->effect == RC_ACCUMULATES && is_wide_integer(c);
}

RC_TEST(c_atomic_swaps,
        {
            .name = "compare_and_swap",
            .section = "12.7.1",
            .run = each_comparand_wins_once,
            .traits = "target=all owner=first elements=1 finish=flush contended=yes",
            .fixed.call = &rc_calls[RC_COMPARE_AND_SWAP],
            .axes = {RC_FLAVOURS, RC_SAMPLE_TYPES, RC_RACING_LOCKS, RC_ATOMIC_HINT_AXIS},
            .applies = is_wide_integer,
            .min_ranks = 2,
            .quick = {"flavour type"},
            .native_only = true,
        },
        {
            .name = "replace",
            .section = "12.7.1",
            .run = tokens_are_conserved,
            .traits = "target=all owner=first elements=1 finish=flush contended=yes op=replace",
            .axes = {RC_FLAVOURS, RC_CALLS, RC_SAMPLE_TYPES, RC_RACING_LOCKS, RC_ATOMIC_HINT_AXIS},
            .applies = fetches_wide_integer,
            .min_ranks = 2,
            .quick = {"flavour call", "call type"},
            .native_only = true,
        },
        {
            .name = "max",
            .section = "12.7.1",
            .run = maximum_never_falls,
            .traits = "target=all owner=first elements=1 finish=flush contended=yes op=max",
            .axes = {RC_FLAVOURS, RC_CALLS, RC_SAMPLE_TYPES, RC_RACING_LOCKS, RC_ATOMIC_HINT_AXIS},
            .applies = fetches_wide_integer,
            .min_ranks = 2,
            .quick = {"flavour call", "call type"},
            .native_only = true,
        });
