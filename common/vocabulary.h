/* The registry of traits: every public key, with its type and its meaning.
 *
 * Tests, generated programs and the layer all describe calls in these words, and the tables of
 * docs/traits.md are printed from them. Any other word of a case comes from an axis of its test,
 * and is private: it means nothing outside that test. */
#ifndef RC_VOCABULARY_H
#define RC_VOCABULARY_H

#include "common/traits.h"

enum rc_trait_type {
    RC_TRAIT_FLAG, /* yes or no */
    RC_TRAIT_NUMBER,
    RC_TRAIT_CHOICE,
    RC_TRAIT_NAME, /* any word */
};

enum rc_trait_group {
    RC_ABOUT_CASE,
    RC_ABOUT_WINDOW,
    RC_ABOUT_EPOCH,
    RC_ABOUT_CALL,
    RC_ABOUT_DATA,
    RC_ABOUT_OTHER_CALLS,
    RC_ABOUT_PROCESS,
    RC_ABOUT_GENERATED,
    RC_ABOUT_STACK, /* for the "when" lines of entries; no case has these */
    RC_TRAIT_GROUP_COUNT
};
extern const char *const rc_trait_group_titles[RC_TRAIT_GROUP_COUNT];

struct rc_key {
    const char *name;
    enum rc_trait_group group;
    enum rc_trait_type type;
    const char *values; /* of a flag or a choice, with blanks between them */
    const char *meaning;
};

/* Ends with a row that has no name. */
extern const struct rc_key rc_vocabulary[];

/* NULL if the registry lacks the word's key. */
const struct rc_key *rc_key_of(const struct rc_trait *word);

/* Whether a case may have this word: its key is registered, and its value has the key's type. */
bool rc_trait_is_public(const struct rc_trait *word);

#endif
