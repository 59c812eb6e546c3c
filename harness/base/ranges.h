/* Conditions on versions and counts: words like "5.0.11", "4.1..4.3.2", "5.." and "..4". */
#ifndef HARNESS_RANGES_H
#define HARNESS_RANGES_H

#include "harness/base/blocks.h"

/* Rejects a malformed range. */
struct strings block_ranges(const struct block *block, const char *key);

/* Like strcmp, on as many numbers as the bound starts with. */
int compare_with_bound(const char *value, const char *bound);

/* A bound of a range is compared on as many parts as it has, so "..4" takes in 4.1.6. A single
 * value must match whole. No ranges at all take in everything. */
bool ranges_include(const struct strings *ranges, const char *value);

#endif
