/* Replays the distinct calls of a user's program against the model. */
#ifndef HARNESS_REPLAY_H
#define HARNESS_REPLAY_H

#include "harness/exec/exit_analysis.h"
#include "harness/job/job.h"

/* Adds an observation to the job for each replay, and for whatever could not be replayed. The trace
 * files must still be in the launch's directory. */
void replay_calls(struct job *job, const struct trace *trace);

#endif
