/* What the kernel knows of the ranks of a launch that has gone quiet: whether they are kept from
 * their cores, are at work, or only spin. It knows nothing of ranks on other hosts. */
#ifndef HARNESS_VITALS_H
#define HARNESS_VITALS_H

#include "harness/launch/stream.h"

struct vitals {
    VECTOR_OF(struct pulse);
    double read_at; /* 0 if the next reading has nothing to be compared with */

    /* Seconds for which all ranks have polled side by side, while none touched new memory. Ranks
     * that wait for each other do just that; a long transfer moves on through its buffers, a pause
     * sleeps, and on a crowded node the ranks take turns. */
    double spun;
};

/* Returns the share of the time since the last reading that some rank had to wait for a core. */
double vitals_read(struct vitals *vitals, const struct stream *stream);

/* Forgets all, for a launch that has moved again. */
void vitals_clear(struct vitals *vitals);

#endif
