/* A queue is a list of cases that can share a launch. Which cases go together depends on the plan
 * and the entries, and never on the machine. */
#ifndef HARNESS_QUEUE_H
#define HARNESS_QUEUE_H

#include "harness/job/job.h"

struct queue {
    struct job *job;
    struct cases cases;
    enum pass pass;
    const struct rule *expected_fatal; /* by which its cases may end their launch, or NULL */
};

struct queues {
    VECTOR_OF(struct queue);
};

/* Adds queues for the job's cases that are still pending in that pass. */
void queues_add_pending(struct queues *queues, struct job *job, enum pass pass);

/* Launches the cases. If one of them ends the launch, another launch takes the rest. */
void queue_run(struct queue *queue);

#endif
