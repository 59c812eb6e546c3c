/* Finds the shortest program that shows a failure of a stored run. */
#ifndef HARNESS_MINIMISE_H
#define HARNESS_MINIMISE_H

#include "harness/job/job.h"

struct minimal_program {
    const char *program;  /* as text; NULL if no program shows the failure */
    const char *check;    /* the check that the reproducer has to make */
    const char *unshrunk; /* the program before shrinking, or NULL */
};

/* `job` has the stack's rules, and a scratch run for its logs. `each` has its program, relative to
 * the home directory. `finding` is the finding of Valgrind's that made the case fail, or NULL. */
struct minimal_program minimise(struct job *job, const struct run *run, const struct result *result,
                                const struct test_case *each, const struct finding *finding);

#endif
