/* Turns a launch that crashed or hung into failures of the case that it was in. */
#ifndef HARNESS_BREAKDOWN_H
#define HARNESS_BREAKDOWN_H

#include "harness/launch/launch.h"

/* Adds the crash or hang to what the case that ended the launch had found before. */
void observe_breakdown(struct observation *seen, const struct launch *launch);

#endif
