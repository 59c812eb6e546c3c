/* Cases that can share launches, taken through one pass in as few as their failures allow. */
#ifndef HARNESS_LANE_H
#define HARNESS_LANE_H

#include "harness/drive/suspects.h"

struct lane {
    struct job *job;
    struct cases cases; /* that are still owed the pass */
    enum pass pass;
    const struct rule *hazard; /* by which they may end their launch */
    size_t order;
    size_t missed_checks;
    struct batch *batch; /* under way, or NULL */
};

/* Follows its launch for a moment, or starts the next. Returns false once no case is left but those
 * that have to wait for the hearing of the suspects. */
bool lane_step(struct lane *lane, struct suspects *suspects);

#endif
