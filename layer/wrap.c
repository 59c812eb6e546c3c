#include "layer/wrap.h"

#include "support/runtime/record.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

/* Recursive, because the program's error handler may run, and call MPI, while it is held. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

bool thread_multiple;
bool calls_may_overlap = true;

_Thread_local unsigned call_depth;

any_function *next_definition(const char *name)
{
    const void *symbol = dlsym(RTLD_NEXT, name);
    any_function *function = NULL;

    if (!symbol)
        rc_die("the MPI library has no %s", name);
    memcpy(&function, &symbol, sizeof function);
    return function;
}

void start_watching(const struct call_site *site)
{
    LOCKED(trace_open(site->caller));
}

void lock_layer(void)
{
    pthread_mutex_lock(&lock);
}

void unlock_layer(void)
{
    pthread_mutex_unlock(&lock);
}
