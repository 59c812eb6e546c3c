/* One launch of a list of cases, and what it shows of each. */
#ifndef HARNESS_BATCH_H
#define HARNESS_BATCH_H

#include "harness/job/job.h"

struct batch {
    struct job *job;
    struct cases cases; /* its own list; all have the same holder and runner */
    enum pass pass;
    bool impatient;
    bool
        watches_heap; /* its cases are repeated as at the quick level, and fail if the heap grows */
    bool (*on_progress)(struct launch *launch, void *batch);
    bool seen_enough; /* set by on_progress, before it returns false */

    const char *log;
    struct launch launch;
    size_t reached; /* the cases before this one ran to their end */
    enum {
        BATCH_CLEAN,
        BATCH_CASE_BROKE_IT,
        BATCH_FAILED_AT_EXIT,
        BATCH_CUT_SHORT /* by an interruption, by the caller, or because the job was given up */
    } fate;
    size_t recorded;
};

/* Launches the cases, follows the launch to its end, and sets `reached` and `fate`. */
void batch_run(struct batch *batch);

/* A command for the user that repeats the launch. It needs the file of ids. */
const char *batch_command(const struct batch *batch);

/* Removes the file of ids from the launch's directory. */
void batch_drop_case_list(const struct batch *batch);
void batch_free(struct batch *batch);

/* The number of cases, from the first on, that every rank has finished. */
size_t batch_settled(const struct batch *batch);

/* The number of observations that the ended launch gives: one for each case that ran to its end,
 * and one more if the launch crashed or hung. */
size_t batch_observed(const struct batch *batch);

/* An index of `cases.count` gives the failure at exit, as an observation of finalize_case. */
struct observation batch_observation(const struct batch *batch, size_t index);

/* Adds the case that stands for failures after the last real one to the job, and returns its id. */
const char *batch_add_finalize_case(const struct batch *batch);

/* Adds the observations from `recorded` up to `end` to the job, as they are. */
void batch_record(struct batch *batch, size_t end, bool rerun);

/* Adds what has changed in the blocks that the recorded cases hold. */
void batch_record_origins(struct batch *batch);

#endif
