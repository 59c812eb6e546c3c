#include "harness/job/workers.h"

#include "harness/base/process.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_free(const cpu_set_t *core, const struct tasks *tasks)
{
    cpu_set_t common;

    FOR_EACH (task, tasks) {
        CPU_AND(&common, core, &task->cpus);
        if (task->worker && CPU_COUNT(&common) > 0)
            return false;
    }
    return true;
}

/* Cores that no other task could use are shared out, so a single task gets all of them. */
static size_t cores_for(const struct workers *workers, const struct tasks *tasks,
                        const struct task *task)
{
    const size_t all = workers->cores->count;
    const size_t at_once =
        tasks->count < workers->most_at_once ? tasks->count : workers->most_at_once;

    if (workers->share_cores || task->ranks > all)
        return all;
    return task->ranks > all / at_once ? task->ranks : all / at_once;
}

/* Returns false if too few are free. */
static bool take_cores(const struct workers *workers, const struct tasks *tasks, struct task *task)
{
    size_t lacking = cores_for(workers, tasks, task);

    CPU_ZERO(&task->cpus);
    FOR_EACH (core, workers->cores) {
        if (lacking > 0 && (workers->share_cores || is_free(core, tasks))) {
            CPU_OR(&task->cpus, &task->cpus, core);
            lacking--;
        }
    }
    return lacking == 0;
}

static void start(const struct workers *workers, struct task *task)
{
    const pid_t parent = getpid();

    fflush(NULL);
    task->started = now();
    task->worker = fork();
    if (task->worker < 0)
        die(STATUS_UNTRUSTED, "cannot start a process: %s", strerror(errno));
    if (task->worker > 0)
        return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sched_setaffinity(0, sizeof task->cpus, &task->cpus);
    const bool succeeded = getppid() == parent && workers->run(task->subject);
    fflush(NULL);
    _exit(succeeded ? EXIT_SUCCESS : EXIT_FAILURE);
}

static bool has_ended(struct task *task)
{
    int status = 0;

    if (!task->worker || waitpid(task->worker, &status, WNOHANG) != task->worker)
        return false;
    if (WIFSIGNALED(status))
        notify("a worker process was killed by signal %d", WTERMSIG(status));
    task->worker = 0;
    task->seconds = now() - task->started;
    task->succeeded = status == 0;
    return true;
}

void workers_run(const struct workers *workers, const struct tasks *tasks)
{
    enum { POLL_MICROSECONDS = 5000 };
    size_t next = 0;
    size_t running = 0;
    bool goes_on = !interrupted();

    while (running > 0 || (goes_on && next < tasks->count)) {
        for (; goes_on && next < tasks->count && running < workers->most_at_once &&
               take_cores(workers, tasks, &tasks->items[next]);
             running++)
            start(workers, &tasks->items[next++]);
        usleep(POLL_MICROSECONDS);
        FOR_EACH (task, tasks) {
            if (has_ended(task)) {
                running--;
                goes_on = (!workers->ended || workers->ended(task, workers->context)) && goes_on;
            }
            goes_on = goes_on && !interrupted();
            if (task->worker && !goes_on)
                kill(task->worker, SIGTERM);
        }
    }
}
