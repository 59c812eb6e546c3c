/* Cuts a failing program down to the simplest that still fails in the same way. */
#ifndef HARNESS_SHRINK_H
#define HARNESS_SHRINK_H

#include "harness/job/job.h"

struct shrunk {
    const char *name;                /* "c_fuzz/found/...", by what the failure needs */
    const char *trigger;             /* the same as a condition */
    struct strings earlier_triggers; /* of the programs on the way */
    const char *first;               /* the program that it started from */
    const char *check;               /* that fails in it */
    struct observation seen;         /* of the last program alone, whose text is in its details */
};

/* What a simpler program has to show. */
struct target_failure {
    const struct failure *failure;
    const struct finding *finding; /* in its place, something that Valgrind reports */
    const char *steering;          /* names the file of what to keep away from, and to keep */
    bool faithful;                 /* for a reproducer: the calls stay what they are */
};

/* Starts from the first of `programs` that shows the target failure, and returns false if none
 * does. */
bool shrink(struct job *job, const struct strings *programs, const struct target_failure *target,
            struct shrunk *shrunk);

#endif
