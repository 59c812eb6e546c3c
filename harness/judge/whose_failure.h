/* Says whether the failure of a user's program is its own or the library's. */
#ifndef HARNESS_WHOSE_FAILURE_H
#define HARNESS_WHOSE_FAILURE_H

#include "harness/judge/rules.h"

/* Sets the stack's `whose_failure` and its reason, from the run's warnings and findings. `id` is
 * the program's. */
void judge_whose_failure(const struct run *run, struct stack *stack, const struct rules *rules,
                         const char *id);

#endif
