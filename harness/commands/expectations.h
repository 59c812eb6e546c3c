/* Joins runs, the command line and expected files. */
#ifndef HARNESS_EXPECTATIONS_H
#define HARNESS_EXPECTATIONS_H

#include "harness/commands/options.h"
#include "harness/judge/sources.h"

/* The baseline is read at once, so that a run may replace it, and a bad one shows before any
 * launch. */
struct sources sources_from(const struct options *options);

void note_how_judged(struct run *run, const struct options *options, const struct sources *sources);

/* Adds the directories that the run was made with, as far as they still exist. */
void sources_add_stored(struct sources *sources, const struct run *run);

/* Rejects malformed files, and names files and cancel blocks that have no effect. */
void check_expected_files(const struct sources *sources, const char *mpi);

#endif
