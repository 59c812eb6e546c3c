/* By default, accumulates from one origin to one place apply in program order, whatever their
 * sizes. They end on the same element, which a long call reaches last. */
#include "support/test.h"

struct parameters {
    const struct step *first;
    const struct step *second;
};

static const struct step {
    const char *name;
    int call;
    bool writes;
} steps[] = {
    {"accumulate", RC_ACCUMULATE, true},
    {"get_accumulate", RC_GET_ACCUMULATE, true},
    {"fetch_and_op", RC_FETCH_AND_OP, true},
    {"raccumulate", RC_RACCUMULATE, true},
    {"read", RC_GET_ACCUMULATE, false},
    {"fetch", RC_FETCH_AND_OP, false},
    {"compare_and_swap", RC_COMPARE_AND_SWAP, true},
};

enum { LONGEST = 9000, ROUNDS = 3 };

/* The first call has `count` elements; the second has the number in the same row below. */
static const struct rc_amount sizes[] = {
    {"short_short", 1},    {"long_short", LONGEST},  {"short_long", 1},
    {"medium_short", 300}, {"long_medium", LONGEST},
};
static const size_t second_counts[RC_COUNT(sizes)] = {1, 1, LONGEST, 1, 300};

struct issued {
    const struct step *step;
    size_t count;
    int64_t *origin;
    int64_t *result;
    int64_t before; /* what the calls before it leave, and so the comparand of a swap */
    MPI_Request request;
};

static void issue(struct issued *call, const struct rc_window *window, int target, int64_t value)
{
    call->origin = rc_buffer_new(RC_CELLS(call->count));
    call->result = rc_buffer_new(RC_CELLS(call->count));
    call->origin[call->count - 1] = value;

    struct rc_operation operation = rc_plain_operation(
        window, target, RC_CELLS(LONGEST - call->count), (MPI_Count)call->count, MPI_INT64_T,
        call->step->writes ? MPI_REPLACE : MPI_NO_OP, call->origin, call->result);
    operation.compare = &call->before;
    rc_calls[call->step->call].issue(&operation, &call->request);
}

static void check_and_release(struct issued *call, int index)
{
    const int64_t fetched = call->result[call->count - 1];

    if (rc_calls[call->step->call].fetches)
        RC_CHECK("order", fetched == call->before,
                 "call %d should fetch the value of call %" PRId64 ", found that of call %" PRId64,
                 index + 1, call->before, fetched);
    rc_buffer_free(call->origin, RC_CELLS(call->count), "origin buffer");
    rc_buffer_free(call->result, RC_CELLS(call->count), "result buffer");
}

static void calls_keep_their_order(const struct rc_case *c)
{
    const struct rc_window *window = rc_window_borrow(c, RC_CELLS(LONGEST));
    const struct rc_epoch epoch = rc_epoch_of(c, window);
    struct issued calls[2 * ROUNDS];
    int64_t latest = 0;

    rc_window_store(window, c->sync, RC_CELLS(LONGEST - 1), &latest, sizeof latest);
    rc_epoch_open(&epoch);
    for (int i = 0; i < 2 * ROUNDS; i++) {
        calls[i].step = i % 2 ? RC_PARAM(c, second) : RC_PARAM(c, first);
        calls[i].count = i % 2 ? second_counts[c->amount - sizes] : c->amount->count;
        calls[i].before = latest;
        issue(&calls[i], window, rc_epoch_target(&epoch, 0), i + 1);
        if (calls[i].step->writes)
            latest = i + 1;
    }
    for (int i = 0; i < 2 * ROUNDS; i++)
        RC_MPI(MPI_Wait(&calls[i].request, MPI_STATUS_IGNORE));
    rc_epoch_close(&epoch);
    for (int i = 0; i < 2 * ROUNDS; i++)
        check_and_release(&calls[i], i);
    const int64_t found = rc_cell_own(window, c->sync, LONGEST - 1);
    RC_CHECK("order", found == latest,
             "the value of call %" PRId64 " should stay, found that of call %" PRId64, latest,
             found);
}

static bool fits(const struct rc_case *c, const struct step *step, size_t count)
{
    const struct rc_call *call = &rc_calls[step->call];
    return (count == 1 || !call->one_element) &&
           (!call->has_request || rc_sync_is_passive(c->sync));
}

static bool both_fit(const struct rc_case *c)
{
    const struct step *first = RC_PARAM(c, first);
    const struct step *second = RC_PARAM(c, second);

    return (first->writes || second->writes) && fits(c, first, c->amount->count) &&
           fits(c, second, second_counts[c->amount - sizes]);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    for (int i = 0; i < 2; i++) {
        const struct step *step = i ? RC_PARAM(c, second) : RC_PARAM(c, first);
        rc_state(traits, "%scall=%s op=%s type=int64 elements=%zu ordered=yes", i ? "+ " : "",
                 rc_calls[step->call].name, step->writes ? "replace" : "no_op",
                 i ? second_counts[c->amount - sizes] : c->amount->count);
    }
}

RC_TEST(c_ordering,
        {
            .section = "12.7.2",
            .run = calls_keep_their_order,
            .describe = describe,
            .axes = {RC_FLAVOURS, RC_SYNCS, RC_PARAM_AXIS("first", first, steps),
                     RC_PARAM_AXIS("second", second, steps), RC_AXIS("sizes", amount, sizes)},
            .applies = both_fit,
            .quick = {"first second", "sizes"},
            .quick_native = {"first second sizes", "flavour second sizes", "sync sizes"},
            .covered = {"sync first second"},
        });
