/* Stands in for an MPI function, under both of its names.
 *
 * Open MPI's Fortran bindings and other profiling tools call the PMPI name, so a layer that had
 * only the MPI name would not see them. Each name is passed on to its next definition, which keeps
 * a tool that the program is linked with in the chain. */
#ifndef LAYER_WRAP_H
#define LAYER_WRAP_H

#include "config.h"
#include "layer/trace_file.h"

#include <mpi.h>
#include <stdbool.h>
#include <string.h>

enum reach {
    OUTERMOST,  /* not inside another call, where the caller is MPI itself */
    NESTED_TOO, /* also inside another call, where a callback may free an object */
    STARTS_MPI,
};

typedef void any_function(void);
any_function *next_definition(const char *name);

/* Of MPI calls in this thread. */
extern _Thread_local unsigned call_depth __attribute__((tls_model("initial-exec")));

void start_watching(const struct call_site *site);

/* Returns whether the call is to be watched. If so, `leave` must follow. */
static inline bool enter(const struct call_site *site, enum reach reach)
{
    if (reach == STARTS_MPI)
        start_watching(site);
    if (!trace_header || (call_depth > 0 && reach != NESTED_TOO))
        return false;
    if (call_depth++ == 0) {
        memcpy(trace_header->call, site->call, sizeof trace_header->call);
        trace_header->caller = (uintptr_t)site->caller;
        trace_header->in_call = true;
    }
    return true;
}

static inline void leave(void)
{
    if (--call_depth == 0)
        trace_header->in_call = false;
}

/* All of the layer's state is under this one lock, which is never held while MPI waits. */
void lock_layer(void);
void unlock_layer(void);

/* Without MPI_THREAD_MULTIPLE and without a session, MPI allows only one call at a time, so the
 * lock is not needed. */
extern bool thread_multiple;
extern bool calls_may_overlap;

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are lists and statements. */
#define FORWARD(function, arguments) function arguments
#define STAND_IN(symbol, reach, name, parameters, arguments, before, after) \
    __attribute__((visibility("default"))) int symbol parameters            \
    {                                                                       \
        static const char call[RC_CALL_NAME] = "MPI_" #name;                \
        static __typeof__(symbol) *_Atomic next;                            \
        struct call_site site = {call, __builtin_return_address(0), NULL};  \
                                                                            \
        if (!next)                                                          \
            next = (__typeof__(symbol) *)next_definition(#symbol);          \
        if (!enter(&site, reach))                                           \
            return next arguments;                                          \
        before;                                                             \
        const int returned = FORWARD(next, arguments);                      \
        if (returned == MPI_SUCCESS) {                                      \
            after;                                                          \
        }                                                                   \
        leave();                                                            \
        return returned;                                                    \
    }

/* `before` and `after` are statements, which can use `site`. The second needs a call that worked.
 */
#define WRAP_WITH(reach, name, parameters, arguments, before, after)         \
    STAND_IN(MPI_##name, reach, name, parameters, arguments, before, after)  \
    STAND_IN(PMPI_##name, reach, name, parameters, arguments, before, after) \
    _Static_assert(sizeof "MPI_" #name <= RC_CALL_NAME, "the name is too long")

#define WRAP(...) WRAP_WITH(OUTERMOST, __VA_ARGS__)

#define LOCKED(...)                           \
    do {                                      \
        const bool locks = calls_may_overlap; \
        if (locks)                            \
            lock_layer();                     \
        __VA_ARGS__;                          \
        if (locks)                            \
            unlock_layer();                   \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

#define NOTHING (void)0

#endif
