/* Writes entries for what a run found, each no wider than what failed. */
#ifndef HARNESS_ACCEPT_H
#define HARNESS_ACCEPT_H

#include "harness/bugs/expected.h"

struct acceptance {
    const char *reason; /* NULL if the user gave none */
    bool only_leaks;

    size_t entries;
    size_t needing_reason; /* failures that were left out for want of one */
};

/* The text to append to the stack's file. What the `existing` entries already cover is left
 * out. */
const char *accept_stack(struct acceptance *acceptance, const struct run *run,
                         const struct stack *stack, const struct entries *existing);

#endif
