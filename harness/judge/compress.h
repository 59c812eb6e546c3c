/* Short patterns for a set of case ids. */
#ifndef HARNESS_COMPRESS_H
#define HARNESS_COMPRESS_H

#include "harness/base/text.h"

/* Patterns with braces but no star, which match these ids and no others. */
struct strings exact_patterns(const struct strings *ids);

#endif
