/* Takes a list of cases through one pass, in as few launches as their failures allow. */
#ifndef HARNESS_PASS_H
#define HARNESS_PASS_H

#include "harness/drive/job.h"

void pass_run(struct job *job, const struct cases *cases, bool valgrind);

#endif
