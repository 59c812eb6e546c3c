/* Says what a pattern that selects no case may have been meant to be. */
#ifndef HARNESS_NEAR_IDS_H
#define HARNESS_NEAR_IDS_H

/* " (did you mean c_flush/create?)", to put into an error message; or "". */
const char *hint_for_pattern(const char *pattern);

#endif
