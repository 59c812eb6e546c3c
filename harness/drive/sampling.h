/* Each crash costs a launch and each hang a time-out. Once several with one cause have been seen,
 * the quick level leaves out the other cases that have it, and records them as not run. */
#ifndef HARNESS_SAMPLING_H
#define HARNESS_SAMPLING_H

#include "harness/drive/job.h"

/* `seen` is in the run, and ended its launch. */
void sampling_count(struct job *job, const struct observation *seen);

void sampling_leave_out(struct job *job, struct cases *cases, enum pass pass);

#endif
