/* Compares entries with stored runs, to find those that are wider than their bugs. */
#ifndef HARNESS_AUDIT_H
#define HARNESS_AUDIT_H

#include "harness/judge/workarounds.h"

struct audited {
    const char *location;
    const char *name;
    bool intermittent;
    bool has_outcomes;
    enum unit unit;
    uint64_t bound; /* 0 unless it is a bug that leaks */

    uint64_t stacks;       /* on which it covered a case that ran */
    uint64_t stacks_shown; /* of those, where it showed */
    uint64_t failed;       /* cases in which it showed */
    uint64_t passed;       /* cases in which it should have, and that had no failure */
    uint64_t otherwise;    /* cases in which it should have, and that failed in a new way */
    const char *passed_example;
    double most_bytes; /* for each unit */

    struct strings conditions; /* that some stack met, as they are written */
    struct strings met;        /* those of them that a case met */

    const char *instead;
    struct instead_trial trial; /* of `instead`, summed over the stacks on which the bug showed */
};

struct audit {
    VECTOR_OF(struct audited);
    struct table places;
};

/* The stack has been judged by these rules. */
void audit_stack(struct audit *audit, const struct run *run, const struct stack *stack,
                 const struct rules *rules);
void audit_free(struct audit *audit);

#endif
