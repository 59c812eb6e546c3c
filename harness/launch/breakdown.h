/* Says how a launch broke down. */
#ifndef HARNESS_BREAKDOWN_H
#define HARNESS_BREAKDOWN_H

#include "harness/launch/launch.h"

/* The trouble of a case that ran natively, and died of SIGILL under Valgrind. */
extern const char unknown_instruction[];

/* Adds the crash or hang to what the case that ended the launch had found before. */
void observe_breakdown(struct observation *seen, const struct launch *launch);

#endif
