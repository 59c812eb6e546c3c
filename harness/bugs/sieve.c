#include "harness/bugs/sieve.h"

#include "common/traits.h"

#include <string.h>

static uint32_t hash_bytes(uint32_t hash, const char *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * 0x01000193U;
    return hash;
}

static void set_bit(struct trait_bits *bits, const struct rc_trait *trait, const char *value,
                    size_t length)
{
    const uint32_t hash = hash_bytes(hash_bytes(1, trait->key, trait->key_length), value, length);
    const uint32_t bit = (hash ^ hash >> 16) % (64 * SIEVE_WORDS);

    bits->words[bit / 64] |= (uint64_t)1 << bit % 64;
}

void trait_bits_add(struct trait_bits *bits, const char *traits)
{
    for (const char *action = traits; action; action = rc_action_next(action))
        for (struct rc_trait trait; rc_trait_next(&action, &trait);)
            set_bit(bits, &trait, trait.value, trait.value_length);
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

struct sieve sieve_for(const char *condition)
{
    struct sieve sieve = {0};

    for (struct rc_trait word;
         condition && sieve.count < SIEVE_LAYERS && rc_trait_next(&condition, &word);) {
        if (!lists_its_values(&word))
            continue;
        for (const char *value = word.value; value < word.value + word.value_length;
             value += strcspn(value, "| ") + 1)
            set_bit(&sieve.layers[sieve.count], &word, value, strcspn(value, "| "));
        sieve.count++;
    }
    return sieve;
}

bool sieve_passes(const struct sieve *sieve, const struct trait_bits *bits)
{
    for (size_t layer = 0; layer < sieve->count; layer++) {
        uint64_t common = 0;
        for (size_t i = 0; i < SIEVE_WORDS; i++)
            common |= sieve->layers[layer].words[i] & bits->words[i];
        if (!common)
            return false;
    }
    return true;
}
