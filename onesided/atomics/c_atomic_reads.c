/* A fetch never returns half of one update and half of another, however wide the element is. Every
 * update leaves the two parts of each element equal. */
#include "support/test.h"

struct parameters {
    const struct element *element;
    const struct update *update;
};

enum { CACHE_LINE = 64, READS = 2 };

static const struct element {
    const char *name;
    size_t alignment;
} elements[] = {{"double_complex", _Alignof(double)},
                {"long_double_complex", _Alignof(long double)}};

static const struct update {
    const char *name;
    enum rc_op_index op;
} updates[] = {{"replace", RC_REPLACE}, {"sum", RC_SUM}};

static const struct rc_amount lengths[] = {{"short", 1}, {"long", 100}};

struct race {
    const struct rc_case *c;
    const struct rc_type *type;
    struct rc_window window;
    size_t offset;
    unsigned char *origin;
    unsigned char *result;
    int steps;
    long double if_alone; /* what the target holds if no other rank has updated it since */
};

static void call_and_flush(const struct race *race, const struct rc_call *call, MPI_Op op)
{
    const struct rc_operation operation =
        rc_plain_operation(&race->window, 0, race->offset, (MPI_Count)race->c->amount->count,
                           race->type->mpi, op, race->origin, race->result);

    rc_call_and_wait(call, &operation);
    RC_MPI(MPI_Win_flush(0, race->window.win));
}

static void fill(const struct race *race, unsigned char *buffer, long double first,
                 long double second)
{
    const size_t extent = race->type->extent;

    rc_value_store(race->type, buffer, &(struct rc_value){{{.real = first}, {.real = second}}});
    for (size_t i = 1; i < race->c->amount->count; i++)
        memcpy(buffer + i * extent, buffer, extent);
}

/* Returns the value of the first element. */
static long double read_whole_elements(const struct race *race)
{
    fill(race, race->result, -1, -2);
    call_and_flush(race, race->c->call, MPI_NO_OP);
    for (size_t i = 0; i < race->c->amount->count; i++) {
        const unsigned char *element = race->result + i * race->type->extent;
        const struct rc_value value = rc_value_load(race->type, element);
        RC_CHECK("atomicity", value.fields[0].real == value.fields[1].real,
                 "element %zu was fetched with the parts %Lg and %Lg, which no update left", i,
                 value.fields[0].real, value.fields[1].real);
    }
    return rc_value_load(race->type, race->result).fields[0].real;
}

static bool read_and_update(void *context)
{
    struct race *race = context;
    const enum rc_op_index op = RC_PARAM(race->c, update)->op;
    const int step = ++race->steps;
    const long double operand = op == RC_SUM ? 1 : step * race->c->size + race->c->rank;
    long double seen = 0;

    for (int i = 0; i < READS; i++)
        seen = read_whole_elements(race);
    const bool foreign = seen != race->if_alone;
    race->if_alone = op == RC_SUM ? seen + 1 : operand;
    fill(race, race->origin, operand, operand);
    call_and_flush(race, &rc_calls[RC_ACCUMULATE], rc_ops[op].mpi);
    return foreign;
}

/* A race in shared memory is over in nanoseconds, so it takes hundreds to tear a read. They are
 * cheap there. */
static int meetings_wanted(const struct rc_case *c)
{
    if (c->flavour != &rc_flavours[RC_SHARED])
        return rc_rounds(20, 400);
    return c->amount == lengths ? rc_rounds(800, 8000) : rc_rounds(50, 500);
}

/* A processor may move a whole element at once if it lies within one cache line. So the first
 * element is placed across two. */
static void no_read_is_torn(const struct rc_case *c)
{
    const struct element *element = RC_PARAM(c, element);
    struct race race = {c, .type = rc_type_named(element->name)};
    const size_t bytes = c->amount->count * race.type->extent;

    race.window = rc_window_zeroed(c, 2 * (size_t)CACHE_LINE + bytes);
    race.origin = rc_buffer_new(bytes);
    race.result = rc_buffer_new(bytes);
    const size_t past_line = (uintptr_t)race.window.base % CACHE_LINE;
    race.offset = (size_t)rc_total(
        c->comm, c->rank ? 0 : (int64_t)(2 * (size_t)CACHE_LINE - past_line - element->alignment));

    const struct rc_epoch epoch = rc_epoch_of(c, &race.window);
    rc_epoch_open(&epoch);
    rc_contend(c->comm, meetings_wanted(c), read_and_update, &race);
    rc_epoch_close(&epoch);
    rc_buffer_free(race.origin, bytes, "origin buffer");
    rc_buffer_free(race.result, bytes, "result buffer");
    rc_window_close(&race.window);
}

static bool can_read(const struct rc_case *c)
{
    return c->call->fetches && c->call->effect == RC_ACCUMULATES &&
           (c->amount == lengths || !c->call->one_element);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    static const char racing[] = "target=all owner=first finish=flush contended=yes";

    rc_state(traits, "op=no_op type=%s %s + call=accumulate op=%s type=%s %s",
             RC_PARAM(c, element)->name, racing, RC_PARAM(c, update)->name,
             RC_PARAM(c, element)->name, racing);
}

RC_TEST(c_atomic_reads,
        {
            .section = "12.7.1",
            .run = no_read_is_torn,
            .describe = describe,
            .fixed.sync = &rc_syncs[RC_LOCK_ALL],
            .axes = {RC_FLAVOURS,
                     RC_AXIS_SLICE("reader", call, rc_calls + RC_GET_ACCUMULATE,
                                   RC_COMPARE_AND_SWAP - RC_GET_ACCUMULATE),
                     RC_PARAM_AXIS("element", element, elements),
                     RC_PARAM_AXIS("update", update, updates), RC_AXIS("length", amount, lengths)},
            .applies = can_read,
            .min_ranks = 2,
            .quick = {"flavour reader", "flavour length"},
            .native_only = true,
        });
