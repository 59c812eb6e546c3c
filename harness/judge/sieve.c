#include "harness/judge/sieve.h"

#include "common/traits.h"

#include <string.h>

enum { LAST_OF_ITS_WORD = 1 << 15 };

static uint32_t hash_bytes(uint32_t hash, const char *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * 0x01000193U;
    return hash;
}

static uint16_t bit_of(const struct rc_trait *trait, const char *value, size_t length)
{
    const uint32_t hash = hash_bytes(hash_bytes(1, trait->key, trait->key_length), value, length);

    return (hash ^ hash >> 16) % (64 * SIEVE_WORDS);
}

void trait_bits_add(struct trait_bits *bits, const char *traits)
{
    for (const char *action = traits; action; action = rc_action_next(action)) {
        for (struct rc_trait trait; rc_trait_next(&action, &trait);) {
            const uint16_t bit = bit_of(&trait, trait.value, trait.value_length);
            bits->words[bit / 64] |= (uint64_t)1 << bit % 64;
        }
    }
}

struct trait_bits trait_bits_of(const char *traits)
{
    struct trait_bits bits = {0};

    trait_bits_add(&bits, traits);
    return bits;
}

/* A negation, a range or a pattern does not say which values it takes. */
static bool lists_its_values(const struct rc_trait *word)
{
    return !word->negated && strcspn(word->value, "*{. ") >= word->value_length;
}

/* A word that does not fit is left to the matcher. */
static void add_word(struct sieve *sieve, const struct rc_trait *word)
{
    uint16_t count = sieve->count;

    for (const char *value = word->value; value < word->value + word->value_length;
         value += strcspn(value, "| ") + 1) {
        if (count == SIEVE_CHOICES)
            return;
        sieve->choices[count++] = bit_of(word, value, strcspn(value, "| "));
    }
    if (count > 0)
        sieve->choices[count - 1] |= LAST_OF_ITS_WORD;
    sieve->count = count;
}

struct sieve sieve_for(const char *condition)
{
    struct sieve sieve = {0};

    for (struct rc_trait word; condition && rc_trait_next(&condition, &word);)
        if (lists_its_values(&word))
            add_word(&sieve, &word);
    return sieve;
}

bool sieve_passes(const struct sieve *sieve, const struct trait_bits *bits)
{
    bool met = false;

    for (size_t i = 0; i < sieve->count; i++) {
        const unsigned bit = sieve->choices[i] % LAST_OF_ITS_WORD;
        met = met || bits->words[bit / 64] >> bit % 64 & 1;
        if (sieve->choices[i] < LAST_OF_ITS_WORD)
            continue;
        if (!met)
            return false;
        met = false;
    }
    return true;
}
