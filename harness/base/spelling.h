/* Finds the word that a user probably meant. */
#ifndef HARNESS_SPELLING_H
#define HARNESS_SPELLING_H

#include "harness/base/text.h"

/* The choice that takes the fewest typing errors to get to `word`, whatever the case of its
 * letters; or else the shortest that contains the word. NULL if none comes close. */
const char *nearest_word(const char *word, const struct strings *choices);

/* " (did you mean c_flush?)", to put into an error message; or "". */
const char *did_you_mean(const char *word, const struct strings *choices);

#endif
