/* Traits say what a case does, and conditions ask for them. vocabulary.h lists the keys.
 *
 * Traits are words like "call=put type=int64". A key may have several values. A case that does
 * several different things has several actions, with " + " between them.
 *
 * A condition is words like "op=max|min width=4..8 sync!=fence", all of which one action must meet.
 * Where it has several parts, with " + " between them, each needs an action of its own. */
#ifndef RC_TRAITS_H
#define RC_TRAITS_H

#include <stdbool.h>
#include <stddef.h>

struct rc_trait {
    const char *key;
    size_t key_length;
    const char *value;
    size_t value_length;
    bool negated; /* in a condition: written with != */
};

/* Reads the word at `*text` and moves past it. Returns false at the end of the action or part. */
bool rc_trait_next(const char **text, struct rc_trait *trait);
bool rc_trait_has_key(const struct rc_trait *trait, const char *key);

/* The action or part after the one that `text` is in, or NULL. */
const char *rc_action_next(const char *text);

size_t rc_action_length(const char *text);

/* Returns what is wrong with the condition, or NULL. */
const char *rc_condition_problem(const char *condition);

/* Returns the index of the action that meets the condition's last part, or -1. */
int rc_condition_find(const char *condition, const char *traits);

bool rc_condition_holds(const char *condition, const char *traits);

#endif
