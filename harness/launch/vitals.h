/* What the kernel knows of the ranks of a launch that has gone quiet: whether they are kept from
 * their cores, are at work, or only spin. It knows nothing of ranks on other hosts. */
#ifndef HARNESS_VITALS_H
#define HARNESS_VITALS_H

#include "harness/launch/stream.h"

struct vitals {
    VECTOR_OF(struct pulse);
    double read_at; /* 0 if the next reading has nothing to be compared with */

    /* Seconds of a core for which each rank has polled, while the launch had its cores to itself
     * and no rank touched new memory. Ranks that wait for each other do just that; a long transfer
     * moves on through its buffers, a pause sleeps, and on a loaded node others get the cores. */
    double spun;
};

/* Returns the share of the time since the last reading that some rank had to wait for a core. */
double vitals_read(struct vitals *vitals, const struct stream *stream);

/* Forgets all, for a launch that has moved again. */
void vitals_clear(struct vitals *vitals);

#endif
