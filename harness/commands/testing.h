/* What run, exec and fuzz share. */
#ifndef HARNESS_TESTING_H
#define HARNESS_TESTING_H

#include "harness/commands/options.h"
#include "harness/job/campaign.h"

/* Everything that can be wrong with the input shows here, before anything is launched. */
struct campaign testing_prepare(const struct options *options, const char *command, bool uses_mpi);

/* Runs the campaign, judges its journal, writes the reports and prints the summary. */
enum status testing_carry_out(struct campaign *campaign, const struct options *options);

/* The cases that the patterns select. `earlier` is the run to resume, or NULL. */
enum status testing_run_suite(const struct options *options, const char *command,
                              const struct strings *patterns, const struct run *earlier);

#endif
