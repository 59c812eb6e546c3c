#include "harness/commands/stale.h"

#include "common/pattern.h"
#include "harness/job/catalog.h"
#include "harness/judge/audit.h"

#include <stdlib.h>

/* An entry that seems to be stale on a stack. It is zeroed if a case is found that it covers. */
struct candidate {
    struct stack *stack;
    const struct rule *rule;
    const char *why;
    bool lacks_cases; /* in the run; the full level may have some */
};

struct candidates {
    VECTOR_OF(struct candidate);
};

static bool names_unlisted_cases(const char *pattern)
{
    return starts_with(pattern, "c_fuzz/") || starts_with(pattern, "finalize/") ||
           starts_with(pattern, "exec/");
}

static bool has_such_an_id(const struct plan *cases, const char *pattern)
{
    FOR_EACH (each, cases)
        if (rc_pattern_matches(pattern, each->id))
            return true;
    return false;
}

bool names_a_case(const char *pattern)
{
    if (names_unlisted_cases(pattern) || has_such_an_id(catalog_of_level(false), pattern))
        return true;
    const struct plan cases = catalog_ask(&(struct selection){true, .patterns = {&pattern, 1, 1}});
    const bool found = has_such_an_id(&cases, pattern);

    free(cases.items);
    return found;
}

static bool is_about_any(const struct rule *rule, const struct plan *cases)
{
    FOR_EACH (pattern, &rule->entry->cases)
        if (names_unlisted_cases(*pattern) || has_such_an_id(cases, *pattern))
            return true;
    if (rule->entry->cases.count > 0)
        return false;
    FOR_EACH (each, cases)
        if (rule_covers(rule, each))
            return true;
    return false;
}

static void drop_matched(const struct plan *cases, void *context)
{
    const struct candidates *candidates = context;

    FOR_EACH (candidate, candidates)
        if (candidate->lacks_cases && is_about_any(candidate->rule, cases))
            *candidate = (struct candidate){0};
}

/* Entries for cases that ran and passed show as "fixed" already. Shipped ones allow for plug-ins
 * that this machine may not have. */
static void add_candidates(struct candidates *candidates, const struct run *run,
                           struct stack *stack, struct rules *rules, bool whole_plan)
{
    struct rules users = {0};
    struct audit audit = {0};

    FOR_EACH (rule, rules)
        if (!rule->entry->shipped)
            PUSH(&users, *rule);
    audit_stack(&audit, run, stack, &users);
    FOR_EACH (rule, rules) {
        const size_t position = table_get(&audit.places, rule->entry->location);
        const struct audited *audited = position ? AT_POSITION(&audit, position) : NULL;
        const char *lack =
            rule->entry->conditions.count ? "no case has such traits" : "no case has such an id";
        if (audited && audited->has_outcomes && audited->met.count == 0 && whole_plan)
            PUSH(candidates, (struct candidate){stack, rule, lack, true});
        if (audited && !audited->has_outcomes && !audited->intermittent &&
            audited->stacks > audited->stacks_shown)
            PUSH(candidates, (struct candidate){stack, rule, "no such finding any more", false});
    }
    audit_free(&audit);
    free(users.items);
}

static const char *lines_for(const struct stack *stack, const struct candidates *candidates)
{
    struct text text = {0};

    FOR_EACH (candidate, candidates)
        if (candidate->stack == stack)
            text_add(&text, "%s: %s\n", candidate->rule->entry->location, candidate->why);
    return or_else(text_finish(&text), NULL);
}

void note_stale_entries(struct run *run, const struct sources *sources, bool whole_plan)
{
    struct {
        VECTOR_OF(struct rules);
    } all_rules = {0};
    struct candidates candidates = {0};
    bool any_lacks_cases = false;

    FOR_EACH (stack, &run->stacks) {
        if (sources->users.count == 0 || !stack->finished)
            continue;
        PUSH(&all_rules, rules_for(sources_load(sources, stack), stack));
        add_candidates(&candidates, run, stack, LAST(&all_rules), whole_plan);
    }
    FOR_EACH (candidate, &candidates)
        any_lacks_cases = any_lacks_cases || candidate->lacks_cases;
    if (any_lacks_cases)
        catalog_scan(&(struct selection){.full = true}, drop_matched, &candidates);
    FOR_EACH (stack, &run->stacks)
        stack->stale = lines_for(stack, &candidates);
    FOR_EACH (rules, &all_rules)
        rules_free(rules);
    free(all_rules.items);
    free(candidates.items);
}
