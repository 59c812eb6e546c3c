/* One launch of a list of cases, and the outcome of each. */
#ifndef HARNESS_BATCH_H
#define HARNESS_BATCH_H

#include "harness/drive/job.h"

struct batch {
    struct job *job;
    struct cases cases; /* borrowed; all have the same runner */
    bool valgrind;
    bool expects_hang;
    bool seen_enough; /* set by on_progress, before it returns false */

    const char *log;
    struct launch launch;

    size_t reached; /* the cases before this one ran to their end */
    enum {
        BATCH_CLEAN,
        BATCH_CASE_BROKE_IT,
        BATCH_FAILED_AT_EXIT,
        BATCH_NEVER_STARTED,
        BATCH_CUT_SHORT
    } fate;
    size_t recorded; /* for the caller */
};

void batch_launch(struct batch *batch, bool (*on_progress)(struct launch *launch, void *batch));
void batch_free(struct batch *batch);

/* The number of leading cases that every rank has left behind. */
size_t batch_settled(const struct batch *batch);

/* Not judged yet. An index of `cases.count` gives the failure at exit, under the id
 * finalize/RUNNER. */
struct result batch_result(const struct batch *batch, size_t index);

#endif
