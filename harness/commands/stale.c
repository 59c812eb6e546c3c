#include "harness/commands/stale.h"

#include "common/pattern.h"
#include "harness/job/catalog.h"
#include "harness/judge/audit.h"

#include <stdlib.h>
#include <string.h>

/* That an entry is stale on a stack. One that has been cleared has no stack. */
struct doubt {
    struct stack *stack;
    const struct rule *rule;
    const char *why;
    bool lacks_cases; /* in the run; the full level may have some */
};

struct doubts {
    VECTOR_OF(struct doubt);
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

/* What neighbouring cases have between them rules out most entries for all of them at once. */
struct neighbours {
    const struct plan *cases;
    struct trait_bits traits; /* that any has */
    size_t shared_start;      /* of their ids */
};

static struct neighbours neighbours_of(const struct plan *cases)
{
    struct neighbours all = {cases, .shared_start = strlen(cases->items[0].id)};

    FOR_EACH (each, cases) {
        trait_bits_add(&all.traits, each->traits);
        while (strncmp(each->id, cases->items[0].id, all.shared_start) != 0)
            all.shared_start--;
    }
    return all;
}

static bool pattern_names_any(const char *pattern, const struct neighbours *all)
{
    const size_t literal = strcspn(pattern, "*{");

    return strncmp(pattern, all->cases->items[0].id,
                   literal < all->shared_start ? literal : all->shared_start) == 0 &&
           has_such_an_id(all->cases, pattern);
}

static bool is_about_any(const struct rule *rule, const struct neighbours *all)
{
    FOR_EACH (pattern, &rule->entry->cases)
        if (names_unlisted_cases(*pattern) || pattern_names_any(*pattern, all))
            return true;
    if (rule->entry->cases.count > 0 || !rule_may_cover(rule, &all->traits))
        return false;
    FOR_EACH (each, all->cases)
        if (rule_covers(rule, each))
            return true;
    return false;
}

static void clear_doubts(const struct plan *cases, void *context)
{
    const struct doubts *doubts = context;
    const struct neighbours all = neighbours_of(cases);

    FOR_EACH (doubt, doubts)
        if (doubt->lacks_cases && is_about_any(doubt->rule, &all))
            *doubt = (struct doubt){0};
}

/* Entries for cases that ran and passed show as "fixed" already. Shipped ones allow for plug-ins
 * that this machine may not have. */
static void add_doubts(struct doubts *doubts, const struct run *run, struct stack *stack,
                       struct rules *rules, bool whole_plan)
{
    struct rules users = {0};
    struct audit audit = {0};

    FOR_EACH (rule, rules)
        if (!rule->entry->shipped)
            PUSH(&users, *rule);
    audit_stack(&audit, run, stack, &users);
    FOR_EACH (rule, rules) {
        const size_t place = table_get(&audit.places, rule->entry->place);
        const struct audited *audited = place ? AT_PLACE(&audit, place) : NULL;
        const char *lack =
            rule->entry->conditions.count ? "no case has such traits" : "no case has such an id";
        if (audited && audited->has_outcomes && audited->met.count == 0 && whole_plan)
            PUSH(doubts, (struct doubt){stack, rule, lack, true});
        if (audited && !audited->has_outcomes && !audited->intermittent &&
            audited->stacks > audited->stacks_shown)
            PUSH(doubts, (struct doubt){stack, rule, "no such finding any more", false});
    }
    audit_free(&audit);
    free(users.items);
}

static const char *lines_for(const struct stack *stack, const struct doubts *doubts)
{
    struct text text = {0};

    FOR_EACH (doubt, doubts)
        if (doubt->stack == stack)
            text_add(&text, "%s: %s\n", doubt->rule->entry->place, doubt->why);
    return or_else(text_finish(&text), NULL);
}

void note_stale_entries(struct run *run, const struct sources *sources, bool whole_plan)
{
    struct {
        VECTOR_OF(struct rules);
    } all_rules = {0};
    struct doubts doubts = {0};
    bool any_lacks_cases = false;

    FOR_EACH (stack, &run->stacks) {
        if (sources->users.count == 0 || !stack->finished)
            continue;
        PUSH(&all_rules, rules_for(sources_load(sources, stack->mpi, stack->transport), stack));
        add_doubts(&doubts, run, stack, LAST(&all_rules), whole_plan);
    }
    FOR_EACH (doubt, &doubts)
        any_lacks_cases = any_lacks_cases || doubt->lacks_cases;
    if (any_lacks_cases)
        catalog_scan(&(struct selection){.full = true}, clear_doubts, &doubts);
    FOR_EACH (stack, &run->stacks)
        stack->stale = lines_for(stack, &doubts);
    FOR_EACH (rules, &all_rules)
        rules_free(rules);
    free(all_rules.items);
    free(doubts.items);
}
