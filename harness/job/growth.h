/* One log cannot tell a leak in a case from a pool that the case happened to fill first, so cases
 * that left blocks are run several times more. */
#ifndef HARNESS_GROWTH_H
#define HARNESS_GROWTH_H

#include "harness/job/batch.h"

/* Sets the growth class of the batch's leaks, and adds any memory error that only repetition shows.
 * The cases that it repeats are recorded as reruns. Returns why it could not tell, or NULL. */
const char *find_growth_classes(const struct batch *batch, struct findings *findings);

#endif
