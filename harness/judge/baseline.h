/* Holds a judged run against an earlier one, its baseline. Expected files say what a library is
 * known or presumed to do, but a site's own past says what its build did, and so has the last word.
 * Only verdicts change; docs/baselines.md has the rules. */
#ifndef HARNESS_BASELINE_H
#define HARNESS_BASELINE_H

#include "harness/model/run.h"

/* Both runs have results. The stack is one of `run`, and is compared with the baseline's stack of
 * the same transport. If there is no such stack, its verdicts stay those of the expected files. */
void baseline_judge_stack(struct run *run, struct stack *stack, const struct run *baseline);

/* Likewise, for each stack. */
void baseline_judge(struct run *run, const struct run *baseline);

#endif
