/* Rules out most pairs of a condition and a case in a few instructions, so that judging takes as
 * long with a thousand entries as with a hundred. What passes it still has to be matched. */
#ifndef HARNESS_SIEVE_H
#define HARNESS_SIEVE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SIEVE_WORDS = 64, SIEVE_CHOICES = 31 };

/* A bit for each key=value, by its hash. */
struct trait_bits {
    uint64_t words[SIEVE_WORDS];
};

/* The numbers of the bits that the words of a condition allow, word after word. */
struct sieve {
    uint16_t count;
    uint16_t choices[SIEVE_CHOICES];
};

/* These take NULL for none. */
void trait_bits_add(struct trait_bits *bits, const char *traits);
struct trait_bits trait_bits_of(const char *traits);
struct sieve sieve_for(const char *condition);

bool sieve_passes(const struct sieve *sieve, const struct trait_bits *bits);

#endif
