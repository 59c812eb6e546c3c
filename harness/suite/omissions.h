/* Records the cases that a job leaves out before it launches any, each with the reason. */
#ifndef HARNESS_OMISSIONS_H
#define HARNESS_OMISSIONS_H

#include "harness/job/job.h"

/* Before the native pass. */
void omissions_record(struct job *job);

/* Before Valgrind's. */
void omissions_record_for_valgrind(struct job *job);

#endif
