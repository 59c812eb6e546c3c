/* Counts the failures that have ended a launch, by their cause. Each costs a new launch, and a hang
 * a time-out as well, so a queue does not run thousands of cases that would only repeat one. */
#ifndef HARNESS_TALLY_H
#define HARNESS_TALLY_H

#include "harness/job/job.h"

/* The failures of one entry, or the new ones with one outcome in one test. */
struct tally {
    const struct rule *rule; /* NULL for new failures */
    const char *condition;   /* the traits that their cases have in common */
    const char *last_id;
    enum outcome outcome;
    size_t count;
};

struct tallies {
    VECTOR_OF(struct tally);
};

/* Of the job's earlier stages, and of the earlier attempts of a resumed run. The trigger of a new
 * failure is only a guess, so it leaves out nothing in another pass. */
struct tallies tallies_so_far(const struct job *job, enum pass pass);

/* Takes any observation, and counts it if it ended its launch. */
void tallies_count(struct tallies *tallies, const struct job *job, const struct observation *seen);

#endif
