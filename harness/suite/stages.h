/* Takes the jobs of a run through the native pass and then Valgrind's, on one schedule. */
#ifndef HARNESS_STAGES_H
#define HARNESS_STAGES_H

#include "harness/job/job.h"
#include "harness/launch/cores.h"

struct jobs {
    VECTOR_OF(struct job *);
};

/* No more than `most_at_once` launches run at a time. */
void stages_run(const struct jobs *jobs, const struct cores *cores, size_t most_at_once);

#endif
