/* Patterns for case ids and other names. */
#ifndef RC_PATTERN_H
#define RC_PATTERN_H

#include <stdbool.h>

/* Returns what is wrong with the pattern, or NULL if it is well formed. */
const char *rc_pattern_problem(const char *pattern);

/* "*" matches any run of characters, "/" included, and "{a,b}" one of the listed words. */
bool rc_pattern_matches(const char *pattern, const char *text);

/* As above, but a pattern also selects the ids below it: "c_get" selects "c_get/create/...". */
bool rc_pattern_selects(const char *pattern, const char *id);

#endif
