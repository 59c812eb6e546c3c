#include "harness/judge/audit.h"

#include "harness/judge/explain.h"
#include "harness/judge/findings.h"

#include <stdlib.h>

static struct audited *audited_for(struct audit *audit, const struct entry *entry)
{
    size_t *index = table_at(&audit->places, entry->location);

    if (!*index) {
        PUSH(audit, (struct audited){entry->location, entry->name, entry->intermittent,
                                     entry->outcomes != 0, entry->unit,
                                     .bound = entry->kind == ENTRY_BUG && entry->bytes != UINT64_MAX
                                                  ? entry->bytes
                                                  : 0,
                                     .instead = entry->instead});
        *index = audit->count;
    }
    return AT_POSITION(audit, *index);
}

static void note_conditions(struct audited *audited, const struct rule *rule,
                            const struct test_case *each)
{
    FOR_EACH (trigger, &rule->triggers)
        if (trigger_is_met(trigger, each))
            add_once(&audited->met, trigger->written);
    FOR_EACH (pattern, &rule->entry->cases)
        if (any_matches(&(struct strings){pattern, 1, 1}, each->id))
            add_once(&audited->met, *pattern);
}

static void note_bytes(struct audited *audited, uint64_t bytes)
{
    if ((double)bytes > audited->most_bytes)
        audited->most_bytes = (double)bytes;
}

/* Returns whether the case ran so that the bug could show. */
static bool note_result(struct audited *audited, const struct rule *rule,
                        const struct test_case *each, const struct result *result)
{
    const struct failures *failures = &diagnosis_of(result)->failures;
    const bool could_show = rule_shows_in(rule, each, PASS_NATIVE) ||
                            (result->valgrind_checked && rule_shows_in(rule, each, PASS_VALGRIND));
    bool shown = false;

    FOR_EACH (failure, failures) {
        if (!equal(failure->entry, audited->location))
            continue;
        shown = true;
        note_bytes(audited, failure->bytes);
    }
    audited->failed += shown;
    audited->otherwise += could_show && !shown && result->verdict == VERDICT_NEW;
    if (result->outcome == OUTCOME_SKIP || result->outcome == OUTCOME_NOT_RUN)
        return false;
    if (could_show && failures->count == 0 && audited->passed++ == 0)
        audited->passed_example = format("%s on %s", result->id, result->transport);
    return could_show || result->valgrind_checked;
}

static void note_findings(struct audited *audited, const struct rule *rule, const struct run *run,
                          const struct stack *stack)
{
    struct table sums = {0};

    FOR_EACH (finding, &run->findings) {
        if (finding->verdict != VERDICT_KNOWN || !equal(finding->why.entry, audited->location) ||
            !equal(finding->transport, stack->transport))
            continue;
        const struct test_case each = case_as_run(run, finding->transport, finding->id);
        size_t *sum = table_at(
            &sums, format("%d %s %s", finding->cycles > 0, finding->id, or_else(finding->log, "")));
        *sum += (size_t)finding_share(rule->entry, finding, &each);
        note_bytes(audited, *sum);
        /* Not every call need leak, but a bound has to allow the block of one that does. */
        note_bytes(audited, finding->blocks ? finding->bytes / finding->blocks : 0);
    }
    audited->failed += sums.count;
    table_free(&sums);
}

/* What one rule has come to on one stack. */
struct check {
    const struct rule *rule;
    uint64_t failed_before;
    bool could_show;
};

struct checks {
    VECTOR_OF(struct check);
};

static struct check begin_check(struct audited *audited, const struct rule *rule)
{
    FOR_EACH (trigger, &rule->triggers)
        if (trigger->at_stack_ranks)
            add_once(&audited->conditions, trigger->written);
    FOR_EACH (pattern, &rule->entry->cases)
        add_once(&audited->conditions, *pattern);
    return (struct check){rule, audited->failed, false};
}

static void check_result(struct audit *audit, const struct checks *checks, const struct run *run,
                         const struct result *result)
{
    const struct test_case each = case_as_run(run, result->transport, result->id);

    FOR_EACH (check, checks) {
        if (!rule_covers(check->rule, &each))
            continue;
        struct audited *audited = audited_for(audit, check->rule->entry);
        note_conditions(audited, check->rule, &each);
        if (note_result(audited, check->rule, &each, result))
            check->could_show = true;
    }
}

static void add_trial(struct instead_trial *sum, struct instead_trial trial)
{
    sum->passed += trial.passed;
    sum->failed += trial.failed;
    FOR_EACH (bug, &trial.bugs)
        add_once(&sum->bugs, *bug);
    free(trial.bugs.items);
}

void audit_stack(struct audit *audit, const struct run *run, const struct stack *stack,
                 const struct rules *rules)
{
    struct checks checks = {0};

    FOR_EACH (rule, rules)
        if (rule->this_version && rule->entry->kind != ENTRY_BASELINE &&
            rule->entry->kind != ENTRY_PLACE && !rule->entry->advisory)
            PUSH(&checks, begin_check(audited_for(audit, rule->entry), rule));
    FOR_EACH (result, &run->results)
        if (checks.count > 0 && equal(result->transport, stack->transport))
            check_result(audit, &checks, run, result);
    FOR_EACH (check, &checks) {
        struct audited *audited = audited_for(audit, check->rule->entry);
        note_findings(audited, check->rule, run, stack);
        audited->stacks += check->could_show;
        audited->stacks_shown += audited->failed > check->failed_before;
        if (audited->instead && audited->failed > check->failed_before)
            add_trial(&audited->trial, trial_of_instead(run, stack, rules, audited->name));
    }
    free(checks.items);
}

void audit_free(struct audit *audit)
{
    FOR_EACH (audited, audit) {
        free(audited->conditions.items);
        free(audited->met.items);
        free(audited->trial.bugs.items);
    }
    free(audit->items);
    table_free(&audit->places);
}
