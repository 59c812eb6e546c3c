/* Cuts a failing program down to the simplest that still fails in the same way. */
#ifndef HARNESS_SHRINK_H
#define HARNESS_SHRINK_H

#include "harness/job/job.h"

struct shrunk {
    const char *name;                /* "c_fuzz/found/...", which lists what the failure needs */
    const char *trigger;             /* the same list, as a condition on traits */
    struct strings earlier_triggers; /* the triggers of the intermediate programs */
    const char *first;               /* the program that it started from */
    const char *check;               /* the check that fails in the shrunk program */
    struct observation seen;         /* of the shrunk program, whose text is in the details */
};

/* What a simpler program has to show. */
struct target_failure {
    const struct failure *failure;
    const struct finding *finding; /* if set, this finding is wanted instead of the failure */
    const char *steering;          /* the path of the file of conditions to avoid and keep */
    bool keep_calls;               /* for a reproducer: no call, operator or type changes */
};

/* Starts from the first of `programs` that shows the target failure, and returns false if none
 * does. */
bool shrink(struct job *job, const struct strings *programs, const struct target_failure *target,
            struct shrunk *shrunk);

#endif
