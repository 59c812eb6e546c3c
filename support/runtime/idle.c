#include "support/runtime/idle.h"

#include "support/runtime/watchdog.h"

#include <dlfcn.h>
#include <mpi.h>
#include <poll.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>

/* On crowded cores, an answer that has not come after this many polls needs its sender to run. */
enum { POLLS_BEFORE_YIELDING = 8 };

static atomic_bool yielding;
static atomic_bool crowded;

void rc_yield_when_idle(void)
{
    yielding = true;
    crowded = getenv("RMACHECK_CROWDED") != NULL;
}

static int after_poll(int events)
{
    static _Thread_local unsigned empty_polls;

    empty_polls = events == 0 ? empty_polls + 1 : 0;
    if (events == 0 && yielding &&
        (rc_is_stalled() || (crowded && empty_polls >= POLLS_BEFORE_YIELDING)))
        sched_yield();
    return events;
}

/* The socket transports of libfabric and UCX spin on these two. */

int poll(struct pollfd *descriptors, nfds_t count, int milliseconds)
{
    const struct timespec wait = {milliseconds / 1000, milliseconds % 1000 * 1000000L};

    return after_poll(ppoll(descriptors, count, milliseconds < 0 ? NULL : &wait, NULL));
}

int epoll_wait(int descriptor, struct epoll_event *events, int most, int milliseconds)
{
    return after_poll(epoll_pwait(descriptor, events, most, milliseconds, NULL));
}

/* Over shared memory, UCX polls without a system call, and MPICH before 4.3 has no setting that
 * makes it yield. MPICH never unloads UCX, so the address that is found once stays good. */
#ifdef MPICH
unsigned ucp_worker_progress(void *worker);

__attribute__((weak)) unsigned ucp_worker_progress(void *worker)
{
    static _Atomic(void *) address;
    unsigned (*progress)(void *worker);

    if (!address)
        address = dlsym(RTLD_NEXT, "ucp_worker_progress");
    memcpy(&progress, &(void *){address}, sizeof progress);
    return (unsigned)after_poll((int)progress(worker));
}
#endif
