/* Threads of a case. Their call stacks name the case, as that of the main thread does, so that
 * Valgrind's findings can be tied to it. */
#ifndef RC_THREAD_H
#define RC_THREAD_H

#include <pthread.h>

struct rc_thread {
    pthread_t handle;
    void (*body)(void *context);
    void *context;
};

/* `thread` must stay where it is until it has been joined. */
void rc_thread_start(struct rc_thread *thread, void (*body)(void *context), void *context);
void rc_thread_join(struct rc_thread *thread);

#endif
