/* Writes entries for what a run found, each no wider than what failed. */
#ifndef HARNESS_ACCEPT_H
#define HARNESS_ACCEPT_H

#include "harness/judge/rules.h"

struct acceptance {
    const char *reason; /* NULL if the user gave none */
    bool only_leaks;
    const struct run *baseline; /* or NULL */

    size_t entries;
    size_t fixed;          /* of those, the presumed bugs that did not show */
    size_t needing_reason; /* failures that were left out because no reason was given */
    size_t secondary;      /* left out because another case's bug caused them */
};

/* What --only leaks records describes the machine, and so holds on any version; that is NULL. */
static inline const char *accepted_versions(const struct acceptance *acceptance,
                                            const struct stack *stack)
{
    return acceptance->only_leaks ? NULL : stack->version;
}

/* The text to append to the stack's file. It takes over the `existing` entries, judges the stack by
 * them, and leaves out what they cover. */
const char *accept_stack(struct acceptance *acceptance, struct run *run, struct stack *stack,
                         struct entries existing);

#endif
