/* Cuts a failing program down to the simplest that still fails in the same way. */
#ifndef HARNESS_SHRINK_H
#define HARNESS_SHRINK_H

#include "harness/drive/job.h"

struct shrunk {
    const char *name;                /* "c_fuzz/found/...", by what the failure needs */
    const char *trigger;             /* the same as a condition */
    struct strings earlier_triggers; /* of the programs on the way */
    struct observation seen;         /* of the last program alone, whose text is in its account */
};

/* Starts from the first of `programs` that fails like `failure`, and returns false if none does.
 * `steering` names the file of what to keep away from. */
bool shrink(struct job *job, const struct strings *programs, const struct failure *failure,
            const char *steering, struct shrunk *shrunk);

#endif
