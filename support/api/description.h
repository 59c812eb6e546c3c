/* Builds the traits of a case. common/traits.h has their syntax, and vocabulary.h their keys. */
#ifndef RC_DESCRIPTION_H
#define RC_DESCRIPTION_H

#include "support/runtime/entry.h"
#include "support/runtime/record.h"

struct rc_traits {
    size_t length;
    size_t action;     /* where the last action starts */
    bool complete;     /* the test has stated all traits, so none is to be derived */
    uint64_t added[4]; /* a bit for each word of the last action; see rc_traits_add */
    char text[1 << 16];
};

void rc_traits_clear(struct rc_traits *traits);

/* Adds words like "elements=%zu". A word "+" starts another action. */
void rc_state(struct rc_traits *traits, const char *format, ...) RC_PRINTF(2);

void rc_traits_add(struct rc_traits *traits, const char *key, const char *value);
void rc_traits_add_number(struct rc_traits *traits, const char *key, size_t number);
void rc_traits_add_flag(struct rc_traits *traits, const char *key, bool flag);

/* Does nothing while there is no action yet. */
void rc_traits_next_action(struct rc_traits *traits);

/* Sends the traits to the harness. This is for a case that learns what it does only as it runs. */
void rc_traits_record(const struct rc_traits *traits);

/* The text holds until the next call. Ends the program if the test misuses the vocabulary. */
const char *rc_entry_traits(const struct rc_entry *entry);

#endif
