/* Puts a failure of a stored run as a generated program, as short as it can be. */
#ifndef HARNESS_MINIMISE_H
#define HARNESS_MINIMISE_H

#include "harness/job/job.h"

struct minimal_program {
    const char *program;  /* as text; NULL if no program shows the failure */
    const char *check;    /* that its source has to make */
    const char *unshrunk; /* what it was cut down from, or NULL */
};

/* `job` has the stack's rules, and a scratch run for its logs. `finding` is what the result rests
 * on, or NULL. */
struct minimal_program minimise(struct job *job, const struct run *run, const struct result *result,
                                const struct test_case *each, const struct finding *finding);

#endif
