/* Neighbouring cases share most of their traits, which would be half of a run's bytes. In the
 * journal, "^N" stands for the N words in the same places of the case before. */
#ifndef HARNESS_DITTO_H
#define HARNESS_DITTO_H

#include "harness/base/text.h"

/* Both add to `text` and return it. `before` may be NULL. */
const char *ditto_shorten(struct text *text, const char *words, const char *before);
const char *ditto_expand(struct text *text, const char *words, const char *before);

#endif
