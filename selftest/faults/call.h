/* An intercepted MPI call as data, so that a fault can inspect it, change it or issue it later. */
#ifndef FAULTS_CALL_H
#define FAULTS_CALL_H

#include "../../support/runtime/abi.h"

#include <stdbool.h>
#include <stdint.h>

/* A preloaded object comes first in symbol look-up, so it exports nothing but the MPI names. */
#pragma GCC visibility push(hidden)

/* The predicates in call.c rely on the order of the calls. */
enum call_id {
    CALL_NONE,

    CALL_PUT,
    CALL_GET,
    CALL_RPUT,
    CALL_RGET,
    CALL_ACCUMULATE,
    CALL_GET_ACCUMULATE,
    CALL_RACCUMULATE,
    CALL_RGET_ACCUMULATE,
    CALL_FETCH_AND_OP,
    CALL_COMPARE_AND_SWAP,

    CALL_FENCE,
    CALL_POST,
    CALL_START,
    CALL_COMPLETE,
    CALL_WAIT,
    CALL_TEST,
    CALL_LOCK,
    CALL_UNLOCK,
    CALL_LOCK_ALL,
    CALL_UNLOCK_ALL,
    CALL_FLUSH,
    CALL_FLUSH_ALL,
    CALL_FLUSH_LOCAL,
    CALL_FLUSH_LOCAL_ALL,

    CALL_CREATE,
    CALL_ALLOCATE,
    CALL_ALLOCATE_SHARED,
    CALL_CREATE_DYNAMIC,

    CALL_ATTACH,
    CALL_DETACH,
    CALL_SHARED_QUERY,
    CALL_GET_ATTR,
    CALL_GET_GROUP,
    CALL_GET_INFO,
    CALL_C2F,
    CALL_FREE,

    CALL_TYPE_FREE, /* its window is the one whose last get filled that type, if any */

    CALL_INIT, /* MPI_Init_thread too */
    CALL_FINALIZE,
};

/* Sets of calls. */
#define CALLS(id) (UINT64_C(1) << CALL_##id)
#define ANY_PUT (CALLS(PUT) | CALLS(RPUT))
#define ANY_GET (CALLS(GET) | CALLS(RGET))
#define ANY_ACCUMULATE (CALLS(ACCUMULATE) | CALLS(RACCUMULATE))

/* One side of an operation. A side that the call does not have is all zero. */
struct shape {
    int count;
    MPI_Datatype type;
};

struct call {
    enum call_id id;
    MPI_Win win;
    int rank;

    /* Operations. The origin is only read: the buffer that a get fills is its result. */
    const void *origin_address;
    const void *compare_address;
    void *result_address;
    struct shape origin, result, target;
    MPI_Aint displacement;
    MPI_Op op;
    MPI_Request *request;

    /* Synchronisation. */
    int asserts;
    int lock_type;
    MPI_Group group;
    int *flag;

    union {
        struct {
            void *base; /* for an allocating call, where to store the base */
            MPI_Aint size;
            int disp_unit;
            MPI_Info info;
            MPI_Comm comm;
            MPI_Win *win;
        } create;
        struct {
            void *base;
            MPI_Aint size;
        } attach;
        const void *detached_base;
        struct {
            MPI_Aint *size;
            int *disp_unit;
            void *base;
        } query;
        struct {
            int key;
            void *value;
        } attribute;
        MPI_Group *group_out;
        MPI_Info *info_out;
        MPI_Fint *fortran_handle;
        MPI_Win *freed_win;
        MPI_Datatype *freed_type;
        struct {
            int *argc;
            char ***argv;
            bool threaded;
            int required;
            int *provided;
        } init;
    };
};

bool call_is_operation(const struct call *call);
bool call_is_atomic(const struct call *call);
bool call_makes_window(const struct call *call);
bool call_is_flush(const struct call *call);
bool call_ends_access(const struct call *call);

/* Hands the call to the real library. */
int forward(const struct call *call);

/* Runs the call through the chosen fault, if there is one. */
int dispatch(const struct call *call);

#pragma GCC visibility pop

#endif
