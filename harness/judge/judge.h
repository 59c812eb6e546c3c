/* Makes results from observations. They depend on those, the stack and the entries, and on nothing
 * else, not even on the order of the observations. */
#ifndef HARNESS_JUDGE_H
#define HARNESS_JUDGE_H

#include "harness/judge/rules.h"
#include "harness/judge/sources.h"

/* Sets the stack's results and the verdicts of its findings. If the stack has finished but cases
 * still lack a run or a leak check, that becomes its problem. */
void judge_stack(struct run *run, struct stack *stack, const struct rules *rules);

/* Likewise, for each stack, in place of any earlier results; and then against the baseline, if
 * there is one. */
void judge_run(struct run *run, const struct sources *sources);

#endif
