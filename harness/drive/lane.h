/* Cases that can share launches, taken through one pass in as few as their failures allow. */
#ifndef HARNESS_LANE_H
#define HARNESS_LANE_H

#include "harness/drive/batch.h"

struct lane {
    struct job *job;
    struct cases cases; /* that are still owed the pass */
    enum pass pass;
    const struct rule *hazard; /* by which they may end their launch */
    size_t order;
    size_t missed_checks;

    /* A launch that has stalled where a hang is expected. It is stopped while other lanes run, and
     * then gets the whole time-out like any other, together with its like. */
    struct batch *suspect;
};

/* Until no case is left, or a launch becomes a suspect. */
void lane_run(struct lane *lane);

/* Once the suspect's launch has ended. */
void lane_conclude_suspect(struct lane *lane);

#endif
