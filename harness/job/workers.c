#include "harness/job/workers.h"

#include "harness/base/process.h"
#include "harness/launch/site.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void keep_share_of_cores(size_t slot, size_t slots)
{
    const size_t share = (size_t)usable_cores() / slots;
    cpu_set_t allowed;
    cpu_set_t own;

    sched_getaffinity(0, sizeof allowed, &allowed);
    CPU_ZERO(&own);
    for (size_t core = 0, seen = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &allowed) && seen++ / share == slot)
            CPU_SET(core, &own);
    sched_setaffinity(0, sizeof own, &own);
}

/* Frees the slots of workers that have ended, and returns how many are still busy. */
static size_t collect(pid_t *workers, size_t slots, bool *go_on)
{
    size_t busy = 0;

    for (size_t slot = 0; slot < slots; slot++) {
        int status = 0;
        if (workers[slot] && waitpid(workers[slot], &status, WNOHANG) == workers[slot]) {
            workers[slot] = 0;
            *go_on = *go_on && status == 0;
        }
        if (workers[slot] && interrupted())
            kill(workers[slot], SIGTERM);
        busy += workers[slot] != 0;
    }
    return busy;
}

static void run_in_children(size_t tasks, size_t slots, bool (*task)(size_t index, void *context),
                            void *context)
{
    pid_t *workers = allocate(slots, sizeof *workers);
    bool go_on = true;
    size_t next = 0;

    do {
        for (size_t slot = 0; slot < slots && next < tasks && go_on && !interrupted(); slot++) {
            if (workers[slot])
                continue;
            fflush(NULL);
            workers[slot] = fork();
            if (workers[slot] < 0)
                die(STATUS_UNTRUSTED, "cannot start a process: %s", strerror(errno));
            if (workers[slot] == 0) {
                prctl(PR_SET_PDEATHSIG, SIGKILL);
                keep_share_of_cores(slot, slots);
                exit(task(next, context) ? EXIT_SUCCESS : EXIT_FAILURE);
            }
            next++;
        }
        usleep(50000);
    } while (collect(workers, slots, &go_on) > 0 || (next < tasks && go_on && !interrupted()));
    free(workers);
}

void workers_run(size_t tasks, size_t jobs, int cores_each,
                 bool (*task)(size_t index, void *context), void *context)
{
    size_t slots = (size_t)(usable_cores() / cores_each);

    slots = jobs < slots ? jobs : slots;
    slots = tasks < slots ? tasks : slots;
    if (slots > 1) {
        run_in_children(tasks, slots, task, context);
        return;
    }
    for (size_t index = 0; index < tasks && !interrupted() && task(index, context);)
        index++;
}
