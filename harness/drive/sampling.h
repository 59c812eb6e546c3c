/* Each crash costs a launch and each hang a time-out. Once a group of them has been seen to fail as
 * expected, the quick level marks the rest of the group not-run. */
#ifndef HARNESS_SAMPLING_H
#define HARNESS_SAMPLING_H

#include "harness/drive/job.h"

/* `result` has just ended a launch, and `entry` describes it or is NULL. May take cases out of
 * `rest`. */
void sample_after(struct job *job, const struct result *result, const struct entry *entry,
                  struct cases *rest);

#endif
