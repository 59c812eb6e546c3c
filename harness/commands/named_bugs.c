#include "harness/commands/named_bugs.h"

#include "common/traits.h"
#include "harness/commands/expectations.h"
#include "harness/judge/audit.h"
#include "harness/suite/plan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct entries named_bugs(const struct strings *names, const struct sources *sources,
                          const char *mpi)
{
    const struct entries all = sources_survey(sources, mpi);
    struct entries named = {0};

    FOR_EACH (entry, &all)
        if (entry_has_a_name(entry, names))
            PUSH(&named, *entry);
    FOR_EACH (name, names) {
        bool found = false;
        FOR_EACH (entry, &named)
            found = found || entry_is_named(entry, lower_case(*name));
        if (!found)
            die(STATUS_USAGE, "no bug of %s is named \"%s\"; \"rmacheck bugs\" lists them", mpi,
                printable(*name));
    }
    free(all.items);
    return named;
}

/* No stack has been probed yet, so what a condition says of the stack is left out: the words whose
 * key no case has. */
static const char *about_cases(const char *condition, const struct table *keys)
{
    struct strings words = split(condition, " ");
    size_t kept = 0;

    FOR_EACH (word, &words)
        if (equal(*word, "+") || table_get(keys, intern_part(*word, strcspn(*word, "!="))))
            words.items[kept++] = *word;
    words.count = kept;
    condition = join(&words, " ");
    free(words.items);
    return condition;
}

static struct table keys_of(const struct plan *plan)
{
    struct table keys = {0};
    struct text key = {0};

    FOR_EACH (each, plan)
        for (const char *action = each->traits; action; action = rc_action_next(action))
            for (struct rc_trait trait; rc_trait_next(&action, &trait);)
                *table_at(&keys, text_set(&key, "%.*s", (int)trait.key_length, trait.key)) = 1;
    text_clear(&key);
    return keys;
}

static bool may_trigger(const struct entry *bug, const struct test_case *each)
{
    bool triggers = bug->conditions.count == 0;

    FOR_EACH (condition, &bug->conditions)
        triggers = triggers || rc_condition_holds(*condition, each->traits);
    return triggers && (bug->cases.count == 0 || any_matches(&bug->cases, each->id));
}

static void keep_cases_of(struct plan *plan, const struct entries *bugs, bool full)
{
    struct table keys = keys_of(catalog_of_level(full));
    size_t kept = 0;

    FOR_EACH (bug, bugs)
        FOR_EACH (condition, &bug->conditions)
            *condition = about_cases(*condition, &keys);
    FOR_EACH (each, plan) {
        bool wanted = false;
        FOR_EACH (bug, bugs)
            wanted = wanted || may_trigger(bug, each);
        if (wanted)
            plan->items[kept++] = *each;
    }
    plan->count = kept;
    table_free(&keys);
}

static struct plan plan_of_bugs(const struct options *options, const char *mpi)
{
    const struct sources sources = sources_from(&(struct options){.expected = options->expected});

    for (int full = equal(options->level, "full"); full <= 1; full++) {
        struct entries bugs = named_bugs(&options->bugs, &sources, mpi);
        struct plan plan =
            plan_select(&(struct selection){full, options->operands, options->where});
        keep_cases_of(&plan, &bugs, full);
        entries_free(&bugs);
        if (plan.count > 0)
            return plan;
        free(plan.items);
    }
    die(STATUS_USAGE, "no case triggers %s", printable(join(&options->bugs, ", ")));
}

bool asks_for_whole_level(const struct options *options, const struct strings *patterns)
{
    return patterns->count == 0 && !options->where && options->bugs.count == 0;
}

struct plan plan_asked_for(const struct options *options, const struct strings *patterns,
                           const char *mpi)
{
    const bool full = equal(options->level, "full");

    if (options->bugs.count > 0)
        return plan_of_bugs(options, mpi);
    struct plan plan = plan_select(&(struct selection){full, *patterns, options->where});
    if (equal(options->level, "smoke"))
        plan_keep_smoke(&plan);
    return plan;
}

static const char *fate_of(const struct audited *bug, const struct stack *stack, bool all_cases)
{
    if (bug->failed > 0)
        return format("still there, in %s case%s%s", with_commas(bug->failed), plural(bug->failed),
                      bug->passed ? format("; %s others pass", with_commas(bug->passed)) : "");
    if (bug->stacks == 0 || stack->problem || !stack->finished)
        return "not tested: none of its cases ran in the pass that shows it";
    if (bug->otherwise > 0)
        return format("did not show, but %s of its cases fail in another way",
                      with_commas(bug->otherwise));
    if (bug->intermittent)
        return "did not show; it is intermittent, so it takes many runs to say that it is gone";
    if (!all_cases)
        return "did not show in the cases that were chosen";
    return format("gone; for this transport, the entry at %s can go", bug->place);
}

void write_fate_of_bugs(const struct run *run, const struct options *options,
                        const struct sources *sources)
{
    const struct strings *names = &options->bugs;
    const bool all_cases = !options_leave_cases_out(options);

    putchar('\n');
    FOR_EACH (stack, &run->stacks) {
        if (!stack_is_usable(stack))
            continue;
        struct rules rules = rules_for(sources_load(sources, stack->mpi, stack->transport), stack);
        struct audit audit = {0};
        FOR_EACH (rule, &rules)
            if (entry_has_a_name(rule->entry, names))
                audit_stack(&audit, run, stack, &(struct rules){rule, .count = 1});
        FOR_EACH (bug, &audit)
            printf("%s: %s: %s\n", stack->transport, bug->name, fate_of(bug, stack, all_cases));
        if (audit.count == 0)
            printf("%s: %s: not expected on this stack\n", stack->transport,
                   printable(join(names, ", ")));
        audit_free(&audit);
        rules_free(&rules);
    }
}
