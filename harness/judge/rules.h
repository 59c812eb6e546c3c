/* The entries that bear on one stack, and which cases they cover there. */
#ifndef HARNESS_RULES_H
#define HARNESS_RULES_H

#include "harness/judge/expected.h"
#include "harness/judge/sieve.h"

/* A condition that the stack meets, perhaps but for its number of ranks, which a case may raise. */
struct trigger {
    const char *written; /* as the entry has it */
    const char *traits;  /* with what it says of the stack worked out */
    const char *ranks;   /* its words about np */
    bool at_stack_ranks;
    struct sieve sieve;
};

struct rule {
    const struct entry *entry;
    bool this_version; /* if not, it only lends its reason to a new failure */
    bool presumed;     /* to be in this version; so its cases may pass */
    bool flavours[FLAVOUR_COUNT];
    struct {
        VECTOR_OF(struct trigger);
    } triggers;
};

struct rules {
    VECTOR_OF(struct rule);
    struct entries entries;
};

/* Takes over the entries. */
struct rules rules_for(struct entries entries, const struct stack *stack);
void rules_free(struct rules *rules);

/* By its patterns and flavours alone, as if it had no conditions. */
bool rule_covers_id(const struct rule *rule, const struct test_case *each);
bool trigger_is_met(const struct trigger *trigger, const struct test_case *each);
bool rule_covers(const struct rule *rule, const struct test_case *each);

/* Quick, for a caller that asks many rules about one case. False only if the rule does not cover
 * it. */
bool rule_may_cover(const struct rule *rule, const struct trait_bits *bits);

/* The case as it ran over that transport: a generated program has the traits that it told. */
struct test_case case_as_run(const struct run *run, const char *transport, const char *id);

struct explanation explanation_from(const struct rule *rule, const char *note);

/* An empty list allows anything. Letter case does not matter. */
bool patterns_allow(const struct strings *patterns, const char *text);

#endif
