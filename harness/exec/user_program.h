/* Runs a program that is not the suite's, natively and then under Valgrind, and replays its calls.
 */
#ifndef HARNESS_USER_PROGRAM_H
#define HARNESS_USER_PROGRAM_H

#include "harness/job/job.h"

/* The job has no plan. Its one result has the id exec/NAME. */
void run_user_program(struct job *job, const struct strings *program);

#endif
