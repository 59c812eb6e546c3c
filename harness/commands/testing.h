/* What run, exec and fuzz share. */
#ifndef HARNESS_TESTING_H
#define HARNESS_TESTING_H

#include "harness/commands/options.h"
#include "harness/job/campaign.h"

/* Everything that can be wrong with the input shows here, before anything is launched. */
struct campaign testing_prepare(const struct options *options, const char *command, bool uses_mpi);

/* The same for the cases that the patterns select. `earlier` is the run to resume, or NULL. */
struct campaign testing_prepare_suite(const struct options *options, const char *command,
                                      const struct strings *patterns, const struct run *earlier);

/* Makes the run directory, and opens the campaign. */
void testing_open(struct campaign *campaign, const struct options *options);

/* Runs the plans of open campaigns on one schedule. `most_at_once` is that of -j, or 0. */
void testing_run_plans(struct campaign *campaigns, size_t count, size_t most_at_once);

/* Closes the campaign, judges its journal, writes the reports and prints the summary. */
enum status testing_conclude(struct campaign *campaign, const struct options *options);

/* The last three together. */
enum status testing_run_suite(struct campaign campaign, const struct options *options);

/* What "rmacheck run" would do with the options, which --resume may change. */
struct campaign run_prepare(struct options *options);

#endif
