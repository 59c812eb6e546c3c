/* Runs a program that is not the suite's, natively and then under Valgrind. */
#ifndef HARNESS_FOREIGN_H
#define HARNESS_FOREIGN_H

#include "harness/job/job.h"

/* The job has no plan. Its one result has the id exec/NAME. */
void foreign_run(struct job *job, const struct strings *program);

#endif
