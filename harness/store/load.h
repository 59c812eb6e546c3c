/* Loads run directories, and joins shards. */
#ifndef HARNESS_LOAD_H
#define HARNESS_LOAD_H

#include "harness/model/run.h"

/* `path` is a run directory or its results.json. */

/* What was observed, to be judged: from the journals, or else from the results. */
struct run run_load_observations(const char *path);

/* As it was judged. A run that was killed has only its journal; unless that is of format 1, the run
 * comes back with observations, and without results. */
struct run run_load_results(const char *path);

/* Joins the shards of one run, and frees them. It is complete if all of them are there, are
 * complete, and ran on the same stacks. */
struct run run_merge_shards(struct run *shards, size_t count);

/* Whether it has results or a journal. */
bool is_run_directory(const char *path);

/* The run directories in a folder such as that of "make check"; none if it is a run itself. */
struct strings runs_in_folder(const char *path);

#endif
