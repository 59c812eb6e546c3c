#include "harness/judge/presumed.h"

#include "harness/judge/explain.h"
#include "harness/judge/sanitized.h"

#include <stdlib.h>

static void add_key(struct table *table, const char *key)
{
    if (key)
        *table_at(table, key) = 1;
}

/* The locations of the entries that cover a failure or finding, or that come close to one. */
static struct table entries_shown(const struct run *run, const char *transport)
{
    struct table shown = {0};

    FOR_EACH (result, &run->results) {
        if (!rc_is_failure(result->outcome) || !equal(result->transport, transport))
            continue;
        add_key(&shown, diagnosis_of(result)->why.entry);
        FOR_EACH (failure, &diagnosis_of(result)->failures)
            add_key(&shown, failure->entry);
    }
    FOR_EACH (finding, &run->findings)
        if (equal(finding->transport, transport))
            add_key(&shown, finding->why.entry);
    return shown;
}

static bool had_its_chance(const struct run *run, const char *transport, const struct rule *rule)
{
    FOR_EACH (result, &run->results) {
        if (result->outcome != OUTCOME_PASS || !equal(result->transport, transport))
            continue;
        const struct test_case *each = &run_case(run, result->id)->each;
        const bool under_valgrind =
            rule->entry->kinds.count > 0 || rule_shows_in(rule, each, PASS_VALGRIND);
        if ((rule_shows_in(rule, each, PASS_NATIVE) ||
             (result->valgrind_checked && under_valgrind)) &&
            rule_covers(rule, each))
            return true;
    }
    return false;
}

const char *presumed_not_shown(const struct run *run, const struct stack *stack,
                               const struct rules *rules)
{
    struct table shown = entries_shown(run, stack->transport);
    struct table may_be_there = {0};
    struct strings names = {0};

    /* A bug may have several entries, and any of them can speak for it. */
    FOR_EACH (rule, rules)
        if (rule->this_version &&
            (rule->entry->intermittent || sanitizer_may_hide(stack, rule->entry) ||
             table_get(&shown, rule->entry->location)))
            add_key(&may_be_there, rule->entry->name);
    FOR_EACH (rule, rules)
        if (rule->presumed && rule->entry->kind == ENTRY_BUG &&
            !table_get(&may_be_there, rule->entry->name) &&
            had_its_chance(run, stack->transport, rule))
            add_once(&names, rule->entry->name);
    SORT(&names, compare_strings);
    const char *list = or_else(join(&names, " "), NULL);
    free(names.items);
    table_free(&shown);
    table_free(&may_be_there);
    return list;
}
