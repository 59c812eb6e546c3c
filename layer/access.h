/* Records the traits of the calls that move data, and checks what can be checked at the origin. */
#ifndef LAYER_ACCESS_H
#define LAYER_ACCESS_H

#include "layer/trace_file.h"
#include "support/api/call.h"

struct side {
    const void *address;
    MPI_Count count;
    MPI_Datatype type;
};

/* The arguments of any call. A get writes to `result`. */
struct access {
    enum rc_effect effect;
    bool fetches;
    bool has_request;
    struct side origin;
    struct side target;
    struct side result;
    int rank;
    MPI_Aint displacement;
    MPI_Op op;
    MPI_Win win;
};

/* Returns whether the program runs under Valgrind, and has very many calls under way on the window.
 */
bool access_record(const struct call_site *site, const struct access *access);

/* A datatype or window has come, gone or changed, so the cached analysis of calls no longer holds.
 */
void access_forget(void);

/* The program is about to wait for or test a whole array of requests. */
void access_requests_grouped(void);

/* The program has waited for, or tested with success, up to that many requests. */
void access_requests_done(int count);

#endif
