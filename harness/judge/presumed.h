/* A bug that is presumed on a new release may have been fixed there. Its entry would then hide its
 * return, so a run says which of those bugs did not show. */
#ifndef HARNESS_PRESUMED_H
#define HARNESS_PRESUMED_H

#include "harness/judge/rules.h"

/* The names of the presumed bugs that showed in no case, although one that should show them passed;
 * NULL if there are none. Races are left out. The run has the stack's results and findings. */
const char *presumed_not_shown(const struct run *run, const struct stack *stack,
                               const struct rules *rules);

#endif
