/* Short patterns for a set of case ids. */
#ifndef HARNESS_COMPRESS_H
#define HARNESS_COMPRESS_H

#include "harness/base/text.h"

/* Patterns with braces but no star, which match these ids and no others. */
struct strings exact_patterns(const struct strings *ids);

/* For people and for sampling: what two ids or patterns have in common, with * where they differ.
 */
const char *common_pattern(const char *a, const char *b);

#endif
