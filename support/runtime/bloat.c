#include "support/runtime/bloat.h"

#include "support/runtime/proc.h"
#include "support/runtime/record.h"
#include "support/runtime/valgrind.h"

#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static uint64_t bytes_at_start;

uint64_t rc_resident_bytes(void)
{
    return rc_proc_number("/proc/self/statm", 1) * (uint64_t)sysconf(_SC_PAGESIZE);
}

void rc_bloat_watch(void)
{
    const int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);

    bytes_at_start = rc_resident_bytes();
    if (score >= 0) {
        dprintf(score, "1000");
        close(score);
    }
}

/* Under Valgrind a launch never ends early: Valgrind's own memory grows with each case, and another
 * launch would be expensive. */
bool rc_is_bloated(void)
{
    static struct timespec last_look;
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    if (time.tv_nsec == last_look.tv_nsec || !rc_under_harness() || RUNNING_ON_VALGRIND)
        return false;
    last_look = time;
    return rc_resident_bytes() > bytes_at_start + (UINT64_C(1) << 30);
}
