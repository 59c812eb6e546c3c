/* Makes the warnings and notes about a user's program, from its calls and their replays. */
#ifndef HARNESS_JUDGE_WARNINGS_H
#define HARNESS_JUDGE_WARNINGS_H

#include "harness/judge/rules.h"

/* Adds the stack's warnings to the run, and sets the stack's members about a user's program. It
 * does nothing unless the stack ran one. The stack's findings must have been judged. */
void warnings_judge(struct run *run, struct stack *stack, const struct rules *rules);

#endif
