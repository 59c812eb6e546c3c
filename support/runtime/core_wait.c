#include "support/runtime/core_wait.h"

#include "support/runtime/proc.h"

#include <sched.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* The least time for which the kernel lets a thread keep a core that others want too. */
enum { SLICE_NANOSECONDS = 1000000 };

static _Atomic int64_t yields;

/* To the kernel, a rank that has yielded its core is waiting for one like any other. But it could
 * have run on for a time slice, so yields are counted. This is why launches that hang side by side
 * take one time-out together, if their library yields when it is idle. */
int sched_yield(void)
{
    atomic_fetch_add_explicit(&yields, 1, memory_order_relaxed);
    return (int)syscall(SYS_sched_yield);
}

int rc_percent_without_core(void)
{
    static _Atomic int64_t last_time;
    static _Atomic int64_t last_waited;
    struct timespec clock;

    clock_gettime(CLOCK_MONOTONIC, &clock);
    const int64_t time = (int64_t)clock.tv_sec * 1000000000 + clock.tv_nsec;
    const int64_t waited = (int64_t)rc_proc_number("/proc/self/schedstat", 1);
    const int64_t span = time - atomic_exchange(&last_time, time);
    const int64_t lost = waited - atomic_exchange(&last_waited, waited) -
                         SLICE_NANOSECONDS * atomic_exchange(&yields, 0);

    if (lost <= 0 || span <= 0)
        return 0;
    return lost < span ? (int)(100 * lost / span) : 99;
}
