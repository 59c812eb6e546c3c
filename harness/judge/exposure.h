/* Which of a stack's known bugs a user's program can trigger, by the traits of its calls. */
#ifndef HARNESS_EXPOSURE_H
#define HARNESS_EXPOSURE_H

#include "harness/judge/rules.h"

/* Sets the stack's `touched_bugs` and `advice`, which are NULL unless it ran an MPI program of a
 * user's. */
void exposure_judge(const struct run *run, struct stack *stack, const struct rules *rules);

#endif
