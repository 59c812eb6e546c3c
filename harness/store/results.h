/* results.json, and loading a run directory. */
#ifndef HARNESS_RESULTS_H
#define HARNESS_RESULTS_H

#include "harness/model/run.h"

#include <stdio.h>

void results_write(const struct run *run, FILE *file);

/* From the directory's journals, with shards merged. */
struct run run_from_journals(const char *directory);

/* `path` is a run directory or its results.json. A run that was killed has only its journal. */
struct run run_load(const char *path);

/* Joins the shards of one run. It is complete if all of them are there and complete. */
struct run run_merge_shards(const struct run *shards, size_t count);

#endif
