/* Cases of the plan that a job has no launch for. Each is recorded as skipped, with the reason. */
#ifndef HARNESS_OMISSIONS_H
#define HARNESS_OMISSIONS_H

#include "harness/drive/job.h"

void omissions_record(struct job *job);

#endif
