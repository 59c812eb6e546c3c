/* Runs that hold results in place of observations: journals of format 1, and results.json alone. */
#ifndef HARNESS_MIGRATION_H
#define HARNESS_MIGRATION_H

#include "harness/model/run.h"

/* Adds the case and the observations that a result stands for. */
void observe_result(struct run *run, const struct result *result);

/* For a result in a journal of format 1, whose diagnosis it takes over: observes it, and merges it
 * into the run's results as that format did. */
void take_journalled_result(struct run *run, struct result *result);

/* Fills in what findings without a launch, which are of format 1, kept only in their backtraces. */
void migrate_findings(struct findings *findings);

#endif
