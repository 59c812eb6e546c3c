/* Sorts failures into groups that probably share a cause, so that a report shows each cause once.
 */
#ifndef HARNESS_CAUSES_H
#define HARNESS_CAUSES_H

#include "harness/model/run.h"

/* Gives each new failure of the transport a condition that sets it, and those like it, apart from
 * the cases that passed. A failure that resembles an entry needs none. */
void find_causes(struct run *run, const char *transport);

/* Equal for results that belong in one group. */
const char *cause_key(const struct result *result);

/* The words of the first action of `traits` that `others` has too, as a condition. */
const char *common_traits(const char *traits, const char *others);

#endif
