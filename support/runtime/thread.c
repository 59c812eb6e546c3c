#include "support/runtime/thread.h"

#include "support/runtime/mark.h"
#include "support/runtime/record.h"

#include <string.h>

static void *run_marked(void *argument)
{
    const struct rc_thread *thread = argument;

    rc_mark(rc_last_mark(), thread->body, thread->context);
    return NULL;
}

void rc_thread_start(struct rc_thread *thread, void (*body)(void *context), void *context)
{
    thread->body = body;
    thread->context = context;

    const int error = pthread_create(&thread->handle, NULL, run_marked, thread);
    if (error)
        rc_die("cannot start a thread: %s", strerror(error));
}

void rc_thread_join(struct rc_thread *thread)
{
    pthread_join(thread->handle, NULL);
}
