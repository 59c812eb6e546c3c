/* A sanitizer sees the cases that Valgrind never gets, because they fail natively. In those it
 * reports the memory error behind a known crash or overrun, and may keep that from showing. */
#ifndef HARNESS_SANITIZED_H
#define HARNESS_SANITIZED_H

#include "harness/judge/rules.h"

/* Whether the stack's sanitizer, if it has one, may miss the entry's bug or change its symptom. */
bool sanitizer_may_hide(const struct stack *stack, const struct entry *entry);

/* Makes each new memory error known whose case an entry expects to crash or to overrun a block. */
void explain_sanitizers_errors(const struct rules *rules, const struct run *run,
                               struct findings *findings);

#endif
