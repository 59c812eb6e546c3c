/* Finds conditions on traits that cover a set of failed cases, and as little else as possible. */
#ifndef HARNESS_BOUNDS_H
#define HARNESS_BOUNDS_H

#include "harness/base/text.h"

/* Both lists hold the traits of cases. Each failure meets one of the conditions, and no pass does.
 * A condition allows only the values that its failures have. Returns none if some failure has the
 * traits of a pass. */
struct strings bounding_conditions(const struct strings *failures, const struct strings *passes);

#endif
