/* Cases that can share launches, taken through one pass in as few as their failures allow. */
#ifndef HARNESS_LANE_H
#define HARNESS_LANE_H

#include "harness/suite/suspects.h"

struct lane {
    struct job *job;
    struct cases cases; /* that are still owed the pass */
    enum pass pass;
    const struct rule *hazard; /* by which they may end their launch */
    size_t order;
    size_t missed_checks;
    bool rests;          /* it has nothing more to launch in this round */
    struct batch *batch; /* under way, or NULL */
};

struct lanes {
    VECTOR_OF(struct lane);
};

/* Starts its next launch, which waits for its turn if it is `held`. Returns false if no case is
 * left but those that have to wait for the hearing of the suspects. */
bool lane_start(struct lane *lane, const struct suspects *suspects, bool held);

/* Follows its launch for a moment, as one `among` so many. Returns false once that has ended, or
 * has become a suspect. */
bool lane_step(struct lane *lane, struct suspects *suspects, size_t among);

#endif
