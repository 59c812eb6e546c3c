/* Some libraries lose megabytes in a call, and over thousands of cases would take all of a node's
 * memory. So a launch of the harness ends early once a rank has grown by a gibibyte, and the
 * harness starts another for the rest. */
#ifndef RC_BLOAT_H
#define RC_BLOAT_H

#include <stdbool.h>

/* Before the first case. Should one case alone use up the memory, the kernel then ends a rank, and
 * not the node's other work. */
void rc_bloat_watch(void);

/* Between cases. */
bool rc_is_bloated(void);

#endif
