/* Tells how far a run has got, on standard error, and when each queue ran, in logs/schedule.tsv. */
#ifndef HARNESS_PROGRESS_H
#define HARNESS_PROGRESS_H

#include "harness/job/workers.h"
#include "harness/suite/queue.h"

struct progress {
    double origin; /* when the first stage began, by now() */
    const char *stage;
    const struct tasks *tasks; /* whose subjects are queues */
};

void progress_begin(struct progress *progress, const char *stage, const struct tasks *tasks);
void progress_task_ended(const struct progress *progress, const struct task *task);

#endif
