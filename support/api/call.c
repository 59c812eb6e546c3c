#include "support/api/call.h"

#include "config.h"
#include "support/api/window.h"
#include "support/runtime/check.h"

/* Each call exists with int counts, and since MPI 4.0 with MPI_Count ones. */
#define ORIGIN(count_type) o->origin.address, (count_type)o->origin.count, o->origin.type
#define RESULT(count_type) o->result.address, (count_type)o->result.count, o->result.type
#define TARGET(count_type) o->rank, o->displacement, (count_type)o->target.count, o->target.type

#define DEFINE_CALL(name, call)                                          \
    static bool name(const struct rc_operation *o, MPI_Request *request) \
    {                                                                    \
        *request = MPI_REQUEST_NULL;                                     \
        return RC_MPI_TRY(call);                                         \
    }

/* clang-format off */
DEFINE_CALL(put, MPI_Put(ORIGIN(int), TARGET(int), o->win))
DEFINE_CALL(get, MPI_Get(RESULT(int), TARGET(int), o->win))
DEFINE_CALL(accumulate, MPI_Accumulate(ORIGIN(int), TARGET(int), o->op, o->win))
DEFINE_CALL(get_accumulate,
    MPI_Get_accumulate(ORIGIN(int), RESULT(int), TARGET(int), o->op, o->win))
DEFINE_CALL(rput, MPI_Rput(ORIGIN(int), TARGET(int), o->win, request))
DEFINE_CALL(rget, MPI_Rget(RESULT(int), TARGET(int), o->win, request))
DEFINE_CALL(raccumulate, MPI_Raccumulate(ORIGIN(int), TARGET(int), o->op, o->win, request))
DEFINE_CALL(rget_accumulate,
    MPI_Rget_accumulate(ORIGIN(int), RESULT(int), TARGET(int), o->op, o->win, request))
DEFINE_CALL(fetch_and_op, MPI_Fetch_and_op(o->origin.address, o->result.address, o->target.type,
    o->rank, o->displacement, o->op, o->win))
DEFINE_CALL(compare_and_swap, MPI_Compare_and_swap(o->origin.address, o->compare,
    o->result.address, o->target.type, o->rank, o->displacement, o->win))

#ifdef HAVE_MPI_PUT_C
#define IF_LARGE(function) function
DEFINE_CALL(put_c, MPI_Put_c(ORIGIN(MPI_Count), TARGET(MPI_Count), o->win))
DEFINE_CALL(get_c, MPI_Get_c(RESULT(MPI_Count), TARGET(MPI_Count), o->win))
DEFINE_CALL(accumulate_c, MPI_Accumulate_c(ORIGIN(MPI_Count), TARGET(MPI_Count), o->op, o->win))
DEFINE_CALL(get_accumulate_c,
    MPI_Get_accumulate_c(ORIGIN(MPI_Count), RESULT(MPI_Count), TARGET(MPI_Count), o->op, o->win))
DEFINE_CALL(rput_c, MPI_Rput_c(ORIGIN(MPI_Count), TARGET(MPI_Count), o->win, request))
DEFINE_CALL(rget_c, MPI_Rget_c(RESULT(MPI_Count), TARGET(MPI_Count), o->win, request))
DEFINE_CALL(raccumulate_c,
    MPI_Raccumulate_c(ORIGIN(MPI_Count), TARGET(MPI_Count), o->op, o->win, request))
DEFINE_CALL(rget_accumulate_c,
    MPI_Rget_accumulate_c(ORIGIN(MPI_Count), RESULT(MPI_Count), TARGET(MPI_Count),
        o->op, o->win, request))
#else
#define IF_LARGE(function) NULL
#endif

const struct rc_call rc_calls[] = {
    {"put", RC_WRITES, .issue = put},
    {"get", RC_READS, .fetches = true, .issue = get},
    {"accumulate", RC_ACCUMULATES, .issue = accumulate},
    {"get_accumulate", RC_ACCUMULATES, .fetches = true, .issue = get_accumulate},
    {"rput", RC_WRITES, .has_request = true, .issue = rput},
    {"rget", RC_READS, .fetches = true, .has_request = true, .issue = rget},
    {"raccumulate", RC_ACCUMULATES, .has_request = true, .issue = raccumulate},
    {"rget_accumulate", RC_ACCUMULATES, .fetches = true, .has_request = true,
     .issue = rget_accumulate},
    {"fetch_and_op", RC_ACCUMULATES, .fetches = true, .one_element = true, .issue = fetch_and_op},
    {"compare_and_swap", RC_SWAPS, .fetches = true, .one_element = true, .issue = compare_and_swap},
    {"put_c", RC_WRITES, .issue = IF_LARGE(put_c)},
    {"get_c", RC_READS, .fetches = true, .issue = IF_LARGE(get_c)},
    {"accumulate_c", RC_ACCUMULATES, .issue = IF_LARGE(accumulate_c)},
    {"get_accumulate_c", RC_ACCUMULATES, .fetches = true, .issue = IF_LARGE(get_accumulate_c)},
    {"rput_c", RC_WRITES, .has_request = true, .issue = IF_LARGE(rput_c)},
    {"rget_c", RC_READS, .fetches = true, .has_request = true, .issue = IF_LARGE(rget_c)},
    {"raccumulate_c", RC_ACCUMULATES, .has_request = true, .issue = IF_LARGE(raccumulate_c)},
    {"rget_accumulate_c", RC_ACCUMULATES, .fetches = true, .has_request = true,
     .issue = IF_LARGE(rget_accumulate_c)},
};
/* clang-format on */

struct rc_operation rc_plain_operation(const struct rc_window *window, int rank, size_t offset,
                                       MPI_Count count, MPI_Datatype type, MPI_Op op, void *origin,
                                       void *result)
{
    return (struct rc_operation){
        .origin = {origin, count, type},
        .result = {result, count, type},
        .target = {NULL, count, type},
        .rank = rank,
        .displacement = rank == MPI_PROC_NULL ? 0 : rc_displacement(window, rank, offset),
        .op = op,
        .win = window->win,
    };
}

void rc_call_and_wait(const struct rc_call *call, const struct rc_operation *operation)
{
    MPI_Request request;

    if (!call->issue(operation, &request)) {
        rc_tap("Bail out! %s", rc_tally().message);
        rc_abandon();
    }
    if (call->has_request)
        RC_MPI(MPI_Wait(&request, MPI_STATUS_IGNORE));
}

const char *rc_needs_large_counts(const struct rc_case *c)
{
    (void)c;
    return rc_calls[RC_PUT_C].issue ? NULL : "the library has no large-count calls";
}
