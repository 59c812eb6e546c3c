#include "layer/wrap.h"

#include "support/record.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

/* Recursive, because the program's error handler may run, and call MPI, while it is held. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

bool thread_multiple;
bool calls_may_overlap = true;

static _Thread_local unsigned depth __attribute__((tls_model("initial-exec")));

any_function *next_definition(const char *name)
{
    const void *symbol = dlsym(RTLD_NEXT, name);
    any_function *function = NULL;

    if (!symbol)
        rc_die("the MPI library has no %s", name);
    memcpy(&function, &symbol, sizeof function);
    return function;
}

bool enter(const struct visit *visit, enum reach reach)
{
    if (reach == STARTS_MPI)
        LOCKED(notebook_open(visit->caller));
    if (!notebook || (depth > 0 && reach != NESTED_TOO))
        return false;
    if (depth++ == 0) {
        memcpy(notebook->call, visit->call, sizeof notebook->call);
        notebook->caller = (uintptr_t)visit->caller;
        notebook->in_call = true;
    }
    return true;
}

void leave(void)
{
    if (--depth == 0)
        notebook->in_call = false;
}

void lock_layer(void)
{
    pthread_mutex_lock(&lock);
}

void unlock_layer(void)
{
    pthread_mutex_unlock(&lock);
}
