/* Under real contention, updates of one place through one call or several are all applied, and
 * no two of them fetch the same count. That holds with MPI_MODE_NOCHECK and under hints too. */
#include "support/test.h"

#include <stdio.h>

struct parameters {
    const struct mix *mix;
    const struct counter *counter;
    const struct rc_hint *hint;
};

/* Operators under which a lost update shows in the final value. */
static const struct counter {
    const char *name;
    enum rc_op_index op;
    const char *type;
} counters[] = {
    {"sum_int64", RC_SUM, "int64"},     {"sum_int32", RC_SUM, "int32"},
    {"sum_int16", RC_SUM, "int16"},     {"sum_float", RC_SUM, "float"},
    {"sum_double", RC_SUM, "double"},   {"sum_double_complex", RC_SUM, "double_complex"},
    {"bxor_uint32", RC_BXOR, "uint32"}, {"prod_uint64", RC_PROD, "uint64"},
};

/* The calls that a case uses. If there are several, the choice rotates with the rank and the step.
 * Long calls overlap the short ones at element 0. */
static const struct mix {
    const char *name;
    size_t count;
    int calls[5];
} mixes[] = {
    {"fetch_and_op", 1, {RC_FETCH_AND_OP}},
    {"accumulate", 1, {RC_ACCUMULATE}},
    {"get_accumulate", 1, {RC_GET_ACCUMULATE}},
    {"raccumulate", 1, {RC_RACCUMULATE}},
    {"rget_accumulate", 1, {RC_RGET_ACCUMULATE}},
    {"several",
     5,
     {RC_FETCH_AND_OP, RC_ACCUMULATE, RC_GET_ACCUMULATE, RC_RACCUMULATE, RC_RGET_ACCUMULATE}},
};

static const struct rc_amount lengths[] = {{"short", 1}, {"long", 700}};

struct race {
    const struct rc_case *c;
    struct rc_window window;
    const struct rc_op *op;
    const struct rc_type *type;
    unsigned char *origin;
    unsigned char *result;
    /* All of this rank's operands, combined: for element 0, and for each of the others. */
    struct rc_value applied[2];
    struct rc_value alone; /* what the target holds if no other rank has updated it since */
    size_t steps;
    int64_t fetched_counts;
};

static struct rc_value identity(const struct race *race)
{
    return (struct rc_value){{{.bits = race->op == &rc_ops[RC_PROD]}}};
}

/* A narrow counter would overflow, so it goes up and down at random. */
static bool counts_up(const struct race *race)
{
    return race->op == &rc_ops[RC_SUM] && race->type->extent > sizeof(int16_t);
}

static struct rc_value next_operand(const struct race *race)
{
    const uint64_t odd = rc_mix(race->c->seed + (uint64_t)race->c->rank, race->steps) | 1;
    /* Random steps up and down could add up to 0, which is also the result if all updates are lost.
     * So one step is odd and all others are even. */
    const bool is_first = race->steps == 0 && race->c->rank == 0;
    const int64_t addend = counts_up(race) || is_first ? 1 : odd & 2 ? 2 : -2;

    return (struct rc_value){{{race->op == &rc_ops[RC_SUM] ? (uint64_t)addend : odd, 1}}};
}

static void fill(struct race *race, size_t count, const struct rc_value *value)
{
    rc_value_store(race->type, race->origin, value);
    for (size_t i = 1; i < count; i++)
        memcpy(race->origin + i * race->type->extent, race->origin, race->type->extent);
}

static void update(struct race *race, const struct rc_call *call, MPI_Op op, size_t count)
{
    const struct rc_operation operation = rc_plain_operation(
        &race->window, 0, 0, (MPI_Count)count, race->type->mpi, op, race->origin, race->result);

    rc_call_and_wait(call, &operation);
    RC_MPI(MPI_Win_flush(0, race->window.win));
}

static bool step(void *context)
{
    struct race *race = context;
    const struct mix *mix = RC_PARAM(race->c, mix);
    const struct rc_call *call =
        &rc_calls[mix->calls[(race->steps + (size_t)race->c->rank) % mix->count]];
    const struct rc_value operand = next_operand(race);
    const size_t count = call->one_element ? 1 : race->c->amount->count;

    fill(race, count, &operand);
    update(race, call, race->op->mpi, count);
    for (int i = 0; i <= (count > 1); i++)
        race->applied[i] = rc_op_apply(race->op, race->type, &race->applied[i], &operand);
    race->steps++;
    if (!call->fetches) {
        race->alone = rc_op_apply(race->op, race->type, &race->alone, &operand);
        update(race, &rc_calls[RC_GET_ACCUMULATE], MPI_NO_OP, 1);
    }

    const struct rc_value seen = rc_value_load(race->type, race->result);
    rc_value_store(race->type, race->origin, &race->alone);
    race->alone = call->fetches ? rc_op_apply(race->op, race->type, &seen, &operand) : seen;
    race->fetched_counts += race->op == &rc_ops[RC_SUM] ? (int64_t)seen.fields[0].bits : 0;
    return !rc_elements_equal(race->type, race->origin, race->result);
}

/* The result buffer holds a copy of the window. */
static void check_final_values(struct race *race)
{
    const struct rc_case *c = race->c;
    struct rc_value *applied = rc_alloc((size_t)c->size, sizeof race->applied);
    struct rc_value expected[2] = {identity(race), identity(race)};

    RC_MPI(MPI_Allgather(race->applied, sizeof expected, MPI_BYTE, applied, sizeof expected,
                         MPI_BYTE, c->comm));
    for (int i = 0; i < 2 * c->size; i++)
        expected[i % 2] = rc_op_apply(race->op, race->type, &expected[i % 2], &applied[i]);
    for (size_t i = 0; c->rank == 0 && i < c->amount->count; i++) {
        const unsigned char *found = race->result + i * race->type->extent;
        rc_value_store(race->type, race->origin, &expected[i > 0]);
        if (!rc_elements_equal(race->type, race->origin, found))
            rc_fail("wrong", "atomicity",
                    "element %zu: racing %s updates should leave %s, found %s", i, race->op->symbol,
                    rc_element_text(race->type, race->origin).text,
                    rc_element_text(race->type, found).text);
    }
    free(applied);
}

static void check_each_count_was_fetched_once(const struct race *race)
{
    const struct mix *mix = RC_PARAM(race->c, mix);
    const int64_t steps = rc_total(race->c->comm, (int64_t)race->steps);
    const int64_t fetched_counts = rc_total(race->c->comm, race->fetched_counts);

    if (mix->count == 1 && rc_calls[mix->calls[0]].fetches && counts_up(race) &&
        race->type->fields[0].number == RC_SIGNED)
        RC_CHECK_EQUAL("atomicity", fetched_counts, steps * (steps - 1) / 2);
}

static void updates_are_atomic(const struct rc_case *c)
{
    const struct counter *counter = RC_PARAM(c, counter);
    struct race race = {c, .op = &rc_ops[counter->op], .type = rc_type_named(counter->type)};
    const size_t bytes = c->amount->count * race.type->extent;
    char ops[32];

    snprintf(ops, sizeof ops, "%s,no_op", race.op->name);
    race.window = rc_window_hinted(c, bytes, rc_hint_text(RC_PARAM(c, hint), ops).text);
    race.origin = rc_buffer_new(bytes);
    race.result = rc_buffer_new(bytes);
    race.applied[0] = race.applied[1] = race.alone = identity(&race);
    fill(&race, c->amount->count, &race.alone);
    rc_window_store(&race.window, c->sync, 0, race.origin, bytes);
    rc_contend_at_first_rank(c, &race.window, step, &race, race.result);
    check_final_values(&race);
    check_each_count_was_fetched_once(&race);
    rc_buffer_free(race.origin, bytes, "origin buffer");
    rc_buffer_free(race.result, bytes, "result buffer");
    rc_window_close(&race.window);
}

/* After a call that fetches nothing, a rank reads with MPI_NO_OP. Locks and hints vary one at a
 * time. */
static bool calls_fit(const struct rc_case *c)
{
    const struct mix *mix = RC_PARAM(c, mix);
    const struct rc_hint *hint = RC_PARAM(c, hint);
    const bool always_fetches = mix->count == 1 && rc_calls[mix->calls[0]].fetches;

    if (c->amount != lengths && (mix == mixes || hint->gives_up & RC_LONG_ACCUMULATES))
        return false;
    if (hint->gives_up & RC_NO_OP_BESIDE_OTHERS && !always_fetches)
        return false;
    return hint == rc_hints || c->sync == rc_racing_locks;
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    const struct counter *counter = RC_PARAM(c, counter);
    const struct mix *mix = RC_PARAM(c, mix);

    for (size_t i = 0; i < mix->count; i++)
        rc_state(traits,
                 "call=%s op=%s type=%s target=all owner=first finish=flush contended=yes +",
                 rc_calls[mix->calls[i]].name, rc_ops[counter->op].name, counter->type);
    rc_state(traits,
             "call=get_accumulate op=no_op type=%s target=all owner=first elements=1 contended=yes",
             counter->type);
}

RC_TEST(c_atomic_updates,
        {
            .section = "12.7.1",
            .run = updates_are_atomic,
            .describe = describe,
            .axes = {RC_FLAVOURS, RC_PARAM_AXIS("calls", mix, mixes),
                     RC_PARAM_AXIS("counter", counter, counters),
                     RC_AXIS("length", amount, lengths), RC_RACING_LOCKS, RC_ATOMIC_HINT_AXIS},
            .applies = calls_fit,
            .min_ranks = 2,
            .quick = {"flavour calls length", "calls counter"},
            .quick_native = {"flavour locking calls:2 length", "flavour hint calls:2",
                             "counter hint"},
            .native_only = true,
        });
