/* Stored runs, as commands need them. */
#ifndef HARNESS_STORED_H
#define HARNESS_STORED_H

#include "harness/model/run.h"

/* To be judged. Cases that were stored without traits get those of this build's cases. */
struct run stored_observations(const char *path);

/* As it was judged. A run that was killed is judged now, by the expected files that it was started
 * with. */
struct run stored_results(const char *path);

/* The results of the run that --baseline names, or NULL if `path` is. They last until the command
 * exits. */
const struct run *stored_baseline(const char *path);

/* Writes results.json and the reports of a stored run, into its own directory if `out` is NULL.
 * Returns the directory. */
const char *stored_write_reports(const struct run *run, const char *out);

#endif
