/* The part of accept that deals with failed cases: an entry for each cause. */
#ifndef HARNESS_ACCEPT_FAILURES_H
#define HARNESS_ACCEPT_FAILURES_H

#include "harness/judge/accept.h"

/* The stack has been judged. Returns the entries. */
const char *accept_failures(struct acceptance *acceptance, const struct run *run,
                            const struct stack *stack);

#endif
