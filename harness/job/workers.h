/* Runs tasks side by side, each in a child process that is kept to some of the cores. */
#ifndef HARNESS_WORKERS_H
#define HARNESS_WORKERS_H

#include "harness/launch/cores.h"

#include <sys/types.h>

struct task {
    void *subject;
    size_t ranks; /* it needs a core for each, as far as there are so many */

    /* These are filled in as it runs. */
    pid_t worker; /* 0 before it starts and after it has ended */
    cpu_set_t cpus;
    double started; /* by now() */
    double seconds;
    bool succeeded;
};

struct tasks {
    VECTOR_OF(struct task);
};

struct workers {
    const struct cores *cores;
    size_t most_at_once;
    bool share_cores; /* every task gets all cores, and none waits for a free one */

    bool (*run)(void *subject); /* in the child; returns whether it succeeded */
    /* In the parent, or NULL. If it returns false, the running tasks are interrupted and no other
     * is started. */
    bool (*ended)(const struct task *task, void *context);
    void *context;
};

/* Starts the tasks in their order, each as soon as enough cores are free, and waits for them. One
 * whose child dies has not succeeded. */
void workers_run(const struct workers *workers, const struct tasks *tasks);

#endif
