#include "support/runtime/crowding.h"

#include "support/runtime/proc.h"
#include "support/runtime/valgrind.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const double span_seconds = 0.1;

static pthread_t napper;
static atomic_bool napping;
static _Atomic useconds_t nap_microseconds;

static void *nap(void *unused)
{
    sigset_t all;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    while (napping)
        usleep(nap_microseconds);
    return unused;
}

static double seconds_waited_for_a_core(void)
{
    return (double)rc_proc_number("/proc/self/schedstat", 1) * 1e-9;
}

/* With dozens of ranks on a core, short naps would keep the core busy just waking threads, so the
 * nap grows with their number. If a rank waits for its core for the share s of the time, about 1 /
 * (1 - s) ranks are using that core. */
static useconds_t nap_for(double share)
{
    const double ranks_a_core = share < 0.99 ? 1 / (1 - share) : 100;

    return ranks_a_core < 3 ? 50 : (useconds_t)(100 * ranks_a_core);
}

void rc_crowding_check(void)
{
    static double span_start;
    static double waited_before;
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    const double now = (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
    if (now - span_start < span_seconds || RUNNING_ON_VALGRIND)
        return;
    const double waited = seconds_waited_for_a_core();
    const double share = span_start > 0 ? (waited - waited_before) / (now - span_start) : 0;
    span_start = now;
    waited_before = waited;
    nap_microseconds = nap_for(share);
    if (napping && share < 0.2) {
        rc_crowding_end();
    } else if (!napping && share > 0.25) {
        napping = true;
        if (pthread_create(&napper, NULL, nap, NULL) != 0)
            napping = false;
    }
}

void rc_crowding_end(void)
{
    if (atomic_exchange(&napping, false))
        pthread_join(napper, NULL);
}
