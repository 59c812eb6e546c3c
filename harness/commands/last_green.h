/* The baselines that "make check" keeps for itself: the results of each transport's last run that
 * exited with 0. They lie in directories of their own below one folder. */
#ifndef HARNESS_LAST_GREEN_H
#define HARNESS_LAST_GREEN_H

#include "harness/commands/options.h"
#include "harness/job/campaign.h"

struct last_green {
    const char *baseline; /* the directory to judge this run against; NULL if there is none yet */
    const char *own;      /* where this run goes if it is green; NULL if it is never kept */
};

/* The campaign is open. `name` is the transport as "make check" calls it. */
struct last_green last_green_find(const char *folder, const char *name,
                                  const struct campaign *campaign, const struct options *options);

/* Copies the results of the run in `directory`, and replaces those that were there atomically. */
void last_green_keep(const struct last_green *green, const char *directory);

#endif
