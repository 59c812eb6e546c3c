/* Calls with nothing to move, or with MPI_PROC_NULL as target, succeed and change nothing. */
#include "support/test.h"

struct parameters {
    const struct nothing *nothing;
    const struct constructor *constructor;
};

static const struct nothing {
    const char *name;
    enum { ZERO_COUNT, EMPTY_TYPE, NO_TARGET } kind;
} nothings[] = {{"zero_count", ZERO_COUNT}, {"empty_type", EMPTY_TYPE}, {"proc_null", NO_TARGET}};

/* An empty struct does not even name a predefined type. */
static const struct constructor {
    const char *name;
} constructors[] = {{"contiguous"}, {"struct"}};

static void nothing_changes(const struct rc_case *c)
{
    const struct nothing *nothing = RC_PARAM(c, nothing);
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(1));
    const struct rc_epoch epoch = rc_epoch_of(c, &window);
    const int target = nothing->kind == NO_TARGET ? MPI_PROC_NULL : rc_epoch_target(&epoch, 0);
    int64_t origin = 5;
    int64_t result = 6;
    MPI_Datatype empty;

    if (RC_PARAM(c, constructor) == &constructors[1])
        RC_MPI(MPI_Type_create_struct(0, &(int){0}, &(MPI_Aint){0}, &(MPI_Datatype){MPI_INT64_T},
                                      &empty));
    else
        RC_MPI(MPI_Type_contiguous(0, MPI_INT64_T, &empty));
    RC_MPI(MPI_Type_commit(&empty));
    struct rc_operation operation = rc_plain_operation(
        &window, target, 0, nothing->kind != ZERO_COUNT,
        nothing->kind == EMPTY_TYPE ? empty : MPI_INT64_T, MPI_SUM, &origin, &result);
    operation.compare = &(const int64_t){0};
    rc_epoch_open(&epoch);
    rc_call_and_wait(c->call, &operation);
    rc_epoch_close(&epoch);
    RC_CHECK_EQUAL("origin", origin, 5);
    RC_CHECK_EQUAL("result", result, 6);
    RC_CHECK_EQUAL("target", rc_cell_own(&window, c->sync, 0), 0);
    RC_MPI(MPI_Type_free(&empty));
    rc_window_close(&window);
}

/* A type without elements has no predefined type for an operator to apply to. */
static bool is_possible(const struct rc_case *c)
{
    const struct nothing *nothing = RC_PARAM(c, nothing);

    if (nothing->kind == EMPTY_TYPE && c->call->effect == RC_ACCUMULATES)
        return false;
    return !c->call->one_element || nothing->kind == NO_TARGET;
}

static bool accumulates(const struct rc_case *c)
{
    return c->call->effect == RC_ACCUMULATES;
}

/* A call of no elements may have null buffers, as malloc(0) can return, and a displacement just
 * past the end of the window, as a loop leaves it. A dynamic window has no such end, only addresses
 * that are not attached, so there the offset is 0. */
static void no_elements_need_no_buffers(const struct rc_case *c)
{
    const size_t end = c->flavour == &rc_flavours[RC_DYNAMIC] ? 0 : RC_CELLS(2);
    const bool has_target = !c->call->one_element;
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(2));
    const struct rc_epoch epoch = rc_epoch_of(c, &window);
    const struct rc_operation operation =
        rc_plain_operation(&window, has_target ? rc_epoch_target(&epoch, 0) : MPI_PROC_NULL, end, 0,
                           MPI_INT64_T, MPI_SUM, NULL, NULL);

    rc_epoch_open(&epoch);
    rc_call_and_wait(c->call, &operation);
    rc_epoch_close(&epoch);
    RC_CHECK_EQUAL("target", rc_cell_own(&window, c->sync, 1), 0);
    rc_window_close(&window);
}

RC_TEST(c_empty,
        {
            .section = "12.3",
            .run = nothing_changes,
            .traits = "type=int64 elements=0",
            .axes = {RC_PARAM_AXIS("nothing", nothing, nothings), RC_CALLS, RC_FLAVOURS, RC_SYNCS},
            .applies = is_possible,
            .quick = {"nothing call"},
            .quick_native = {"nothing call flavour", "nothing sync"},
        },
        {
            /* No operator applies to such a type, but programs pass one for an empty part. */
            .name = "empty_accumulate",
            .section = "12.3.4",
            .run = nothing_changes,
            .traits = "type=int64 elements=0 nothing=empty_type",
            RC_FIXED_PARAM(nothing, &nothings[1]),
            .axes = {RC_BULK_CALLS, RC_FLAVOURS,
                     RC_PARAM_AXIS("constructor", constructor, constructors)},
            .applies = accumulates,
            .quick = {"call:3 flavour:2 constructor"},
            .advisory = true,
            .native_only = true,
        },
        {
            .name = "null_buffers",
            .section = "12.3",
            .run = no_elements_need_no_buffers,
            .traits = "type=int64 elements=0 nothing=zero_count buffers=null",
            .axes = {RC_BULK_CALLS, RC_FLAVOURS},
            .quick_native = {"call", "flavour"},
        },
        {
            /* These calls have no count to say that the buffers are empty. */
            .name = "null_atomics",
            .section = "12.3",
            .run = no_elements_need_no_buffers,
            .traits = "type=int64 nothing=proc_null buffers=null",
            .axes = {RC_AXIS_SLICE("call", call, rc_calls + RC_FETCH_AND_OP, 2)},
            .advisory = true,
            .native_only = true,
        });
