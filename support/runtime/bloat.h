/* Some libraries lose megabytes in a call, and over thousands of cases would take all of a node's
 * memory. So a launch of the harness ends early once a rank has grown by a gibibyte, and the
 * harness starts another for the rest. */
#ifndef RC_BLOAT_H
#define RC_BLOAT_H

#include <stdbool.h>
#include <stdint.h>

uint64_t rc_resident_bytes(void);

/* Call before the first case. If a single case then uses up the node's memory, the kernel kills a
 * rank, and not some other process. */
void rc_bloat_watch(void);

/* Call between cases. Returns whether this rank has grown so much that the launch should end. */
bool rc_is_bloated(void);

#endif
