/* The entries that apply to one stack, and which cases they cover there. */
#ifndef HARNESS_RULES_H
#define HARNESS_RULES_H

#include "harness/judge/expected.h"

/* A "when" line whose words about the stack hold. Those about np are kept apart, because a case may
 * run on more ranks than the stack has. */
struct trigger {
    const char *written; /* as the entry has it */
    const char *traits;  /* what is left for a case to meet */
    const char *ranks;   /* its words about np */
    bool at_stack_ranks;
};

struct rule {
    const struct entry *entry;
    bool this_version;              /* if not, it is only named as a hint beside a new failure */
    bool presumed;                  /* it was seen only on other releases, so its cases may pass */
    const struct entry *fixed_here; /* the block by which it is no longer presumed, or NULL */
    bool flavours[FLAVOUR_COUNT];
    struct {
        VECTOR_OF(struct trigger);
    } triggers;
};

struct rules {
    VECTOR_OF(struct rule);
    struct entries entries;
};

/* The conditions, of which one must hold, that a "when" line comes to without its word "crosses".
 */
struct strings expand_crosses(const char *condition);

/* Takes over the entries. */
struct rules rules_for(struct entries entries, const struct stack *stack);
void rules_free(struct rules *rules);

/* Whether it is a bug that some call can trigger on the stack. */
bool rule_can_show(const struct rule *rule);

/* Whether the lines "in" and "except" allow the id. */
bool entry_takes_id(const struct entry *entry, const char *id);

/* Whether the patterns and flavours of the rule take the case, whatever its conditions say. */
bool rule_covers_id(const struct rule *rule, const struct test_case *each);
bool trigger_is_met(const struct trigger *trigger, const struct test_case *each);
bool rule_covers(const struct rule *rule, const struct test_case *each);

/* The case as it ran over that transport: a generated program has the traits that it reported. */
struct test_case case_as_run(const struct run *run, const char *transport, const char *id);

/* For a rule that is not for this version: "known on 4.1.4, fixed in 4.1.6". */
const char *why_not_here(const struct rule *rule);

struct explanation explanation_from(const struct rule *rule, const char *note);

/* An empty list allows anything. Letter case does not matter. */
bool patterns_allow(const struct strings *patterns, const char *text);

#endif
