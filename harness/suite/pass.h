/* Takes a job's plan through the native pass and then Valgrind's, until no case is owed anything.
 */
#ifndef HARNESS_PASS_H
#define HARNESS_PASS_H

#include "harness/job/job.h"

void passes_run(struct job *job);

#endif
