/* What entries may tell the driver while it runs. A hint changes the order of the work, or leaves
 * some out and says so. It never changes what is observed. */
#ifndef HARNESS_HINTS_H
#define HARNESS_HINTS_H

#include "harness/judge/rules.h"

/* The rule by which the case may end its launch; or NULL. */
const struct rule *hint_hazard(const struct rules *rules, const struct test_case *each,
                               enum pass pass);

/* Whether the judge will find something new in an observation that the run has. */
bool hint_is_new(const struct rules *rules, const struct run *run, const struct observation *seen);

/* Lines for c_fuzz's input that keep its programs clear of known failures. An entry that has only
 * ids stands for the traits of the cases that it covers in `catalog`. */
const char *hint_steering(const struct rules *rules, const struct plan *catalog);

#endif
