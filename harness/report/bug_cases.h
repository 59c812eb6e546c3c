/* The cases in which bugs have shown. Where a bug has not shown, they tell "it is not there" from
 * "nobody looked": the same cases either passed there, or did not run. */
#ifndef HARNESS_BUG_CASES_H
#define HARNESS_BUG_CASES_H

#include "harness/model/run.h"

struct bug_case {
    const char *id;
    const char *transport;
    const char *site; /* the finding_site, if the bug showed as a finding; or NULL */
    enum pass pass;
};

struct shown_bug {
    const char *key;  /* equal for one bug in any run, if it has an entry */
    const char *name; /* NULL if it has no entry */
    const char *description;
    struct {
        VECTOR_OF(struct bug_case);
    } cases;
    enum outcome outcome; /* wrong, if any of its failures is */
    bool presumed;
    bool intermittent;
};

struct shown_bugs {
    VECTOR_OF(struct shown_bug);
    struct table positions; /* by key */
    struct table cases;     /* those that are listed already */
};

/* Adds what showed on one stack, except advisory failures, known leaks that do not grow, and what
 * is not a fault. Failures without an entry count as one bug for each cause. */
void shown_bugs_add(struct shown_bugs *bugs, const struct run *run, const struct stack *stack);
const struct shown_bug *shown_bug_like(const struct shown_bugs *bugs, const struct shown_bug *bug);
void shown_bugs_free(struct shown_bugs *bugs);

/* What has become of a bug's cases on some stack. Those that did not run are in neither count. */
struct trial {
    size_t passed;
    size_t failed;
};

/* With `own_transport`, only the cases count in which the bug showed over a transport of the same
 * name as the stack's. */
struct trial shown_bug_trial(const struct shown_bug *bug, const struct run *run,
                             const struct stack *stack, bool own_transport);

#endif
