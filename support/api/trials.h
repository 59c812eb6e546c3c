/* Calls on values that the test chooses, compared bit by bit. */
#ifndef RC_TRIALS_H
#define RC_TRIALS_H

#include "support/model/layout.h"

/* The bits of a number of up to 8 bytes. A complex number has them in both parts. */
struct rc_trial {
    uint64_t old;
    uint64_t operand;
    uint64_t compare;
    uint64_t stored;
    bool any_nan; /* in place of `stored` */
};

/* The elements of one call: one, and more than libraries apply one at a time. */
extern const struct rc_amount rc_runs[2];
#define RC_RUNS RC_AXIS("run", amount, rc_runs)

/* Collective, in a passive mode. Makes the case's call once for each trial, on a run of equal
 * elements, so that a short cut for a buffer of zeros or of the operator's identity is taken. */
void rc_trials_check(const struct rc_case *c, const struct rc_trial *trials, size_t count);

/* For claims with RC_RUNS. */
bool rc_trials_apply(const struct rc_case *c);

#endif
