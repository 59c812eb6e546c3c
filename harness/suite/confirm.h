/* Runs new failures again, alone, so that the command in the report is one that shows them. */
#ifndef HARNESS_CONFIRM_H
#define HARNESS_CONFIRM_H

#include "harness/job/job.h"

bool has_new_failure_in(const struct job *job, enum pass pass);
void confirm_new_failures(struct job *job, enum pass pass);

#endif
