/* The communication calls behind one interface. */
#ifndef RC_CALL_H
#define RC_CALL_H

#include "support/runtime/case.h"

/* A buffer as MPI takes it. Targets have no address. */
struct rc_side {
    void *address;
    MPI_Count count;
    MPI_Datatype type;
};

enum rc_side_index { RC_ORIGIN_SIDE, RC_TARGET_SIDE, RC_RESULT_SIDE, RC_SIDE_COUNT };

/* The arguments of any call; each takes those it has. A get writes to `result`. */
struct rc_operation {
    struct rc_side origin;
    struct rc_side result;
    struct rc_side target;
    const void *compare;
    int rank;
    MPI_Aint displacement;
    MPI_Op op;
    MPI_Win win;
};

enum rc_effect { RC_WRITES, RC_READS, RC_ACCUMULATES, RC_SWAPS };

struct rc_call {
    const char *name;
    enum rc_effect effect;
    bool fetches;
    bool has_request;
    bool one_element;
    /* Records an error and returns false if the call fails. NULL if the library lacks it. */
    bool (*issue)(const struct rc_operation *operation, MPI_Request *request);
};

enum {
    RC_PUT,
    RC_GET,
    RC_ACCUMULATE,
    RC_GET_ACCUMULATE,
    RC_RPUT,
    RC_RGET,
    RC_RACCUMULATE,
    RC_RGET_ACCUMULATE,
    RC_FETCH_AND_OP,
    RC_COMPARE_AND_SWAP,
    RC_PUT_C,
    RC_CALL_COUNT = RC_PUT_C + RC_FETCH_AND_OP
};
extern const struct rc_call rc_calls[RC_CALL_COUNT];

#define RC_CALLS RC_AXIS_SLICE("call", call, rc_calls, RC_PUT_C)
#define RC_BULK_CALLS RC_AXIS_SLICE("call", call, rc_calls, RC_FETCH_AND_OP)
#define RC_REQUEST_CALLS RC_AXIS_SLICE("call", call, rc_calls + RC_RPUT, RC_FETCH_AND_OP - RC_RPUT)
#define RC_LARGE_COUNT_CALLS RC_AXIS_SLICE("call", call, rc_calls + RC_PUT_C, RC_FETCH_AND_OP)

/* An operation on `count` contiguous elements at a byte offset of a rank's memory. */
struct rc_window;
struct rc_operation rc_plain_operation(const struct rc_window *window, int rank, size_t offset,
                                       MPI_Count count, MPI_Datatype type, MPI_Op op, void *origin,
                                       void *result);

/* Issues the call, and waits for its request if it has one. */
void rc_call_and_wait(const struct rc_call *call, const struct rc_operation *operation);

/* Whether the standard allows the case's call, sync, operator and type together. A call that takes
 * no operator counts as legal only with the first one, or an axis of operators would give many
 * identical cases. The catalog asks this for every case; a test need only ask about further calls
 * that it makes. */
bool rc_is_legal(const struct rc_case *c);

/* A precondition. */
const char *rc_needs_large_counts(const struct rc_case *c);

#endif
