#include "harness/report/choices.h"

#include "harness/judge/audit.h"
#include "harness/report/bug_cases.h"
#include "harness/report/known.h"

#include <stdlib.h>

const char *choice_name(const struct choice *choice)
{
    return format("%s%s%s", choice->transport, choice->cures.count ? "+" : "",
                  join(&choice->cures, "+"));
}

const struct stack *choice_stack(const struct choice *choice)
{
    return choice->run.stacks.items;
}

bool choice_is_default(const struct choice *choice)
{
    return equal(choice->transport, "default");
}

static bool is_for_a_program(const struct choice *choice)
{
    return equal(choice->run.plan, "exec");
}

/* Leaks and invalid reads show only under Valgrind, or do no harm to a job of ordinary length. */
static bool is_hazardous(enum outcome outcome)
{
    return outcome >= OUTCOME_ERROR;
}

static struct hazard *hazard_named(const struct choice *choice, const char *name)
{
    FOR_EACH (hazard, &choice->hazards)
        if (name && equal(hazard->name, name))
            return hazard;
    return NULL;
}

static void add_hazard(struct choice *choice, struct hazard hazard)
{
    FOR_EACH (rule, &choice->rules) {
        if (!rule->this_version || !hazard.name || !equal(rule->entry->name, hazard.name))
            continue;
        hazard.cure = or_else(hazard.cure, rule->entry->cure);
        hazard.avoid = or_else(hazard.avoid, rule->entry->avoid);
    }
    PUSH(&choice->hazards, hazard);
}

static void assess_program(struct choice *choice)
{
    FOR_EACH (result, &choice->run.results)
        if (!choice->failure && result->outcome > OUTCOME_LEAK)
            choice->failure = result;
    FOR_EACH (warning, &choice->run.warnings)
        if (warning_stands(warning))
            add_hazard(choice,
                       (struct hazard){warning->name, or_else(warning->reason, warning->message),
                                       warning->avoid, .sites = warning->sites,
                                       .outcome = warning->outcome, .evidence = warning->evidence});
}

static void add_bugs_that_showed(struct choice *choice)
{
    struct shown_bugs shown = {0};

    shown_bugs_add(&shown, &choice->run, choice_stack(choice));
    FOR_EACH (bug, &shown)
        if (is_hazardous(bug->outcome))
            add_hazard(choice, (struct hazard){bug->name, bug->description, .outcome = bug->outcome,
                                               .evidence = EVIDENCE_CONFIRMED});
    shown_bugs_free(&shown);
}

static enum outcome worst_symptom(const struct entry *entry)
{
    for (size_t i = 0; i < SYMPTOM_COUNT; i++)
        if (entry_has_symptom(entry, symptoms[i].outcome))
            return symptoms[i].outcome;
    return OUTCOME_PASS;
}

/* A bug on record counts unless the run has ruled it out. It may need more ranks than the run had,
 * or a race, and users will have both. */
static void add_bugs_on_record(struct choice *choice)
{
    struct audit audit = {0};

    audit_stack(&audit, &choice->run, choice_stack(choice), &choice->rules);
    FOR_EACH (rule, &choice->rules) {
        const struct entry *entry = rule->entry;
        const size_t position = table_get(&audit.places, entry->location);
        if (!position || !rule_can_show(rule) || !is_hazardous(worst_symptom(entry)) ||
            !entry->name || hazard_named(choice, entry->name))
            continue;
        /* It may have shown only in cases that are listed under another bug of theirs. */
        const struct audited *audited = AT_POSITION(&audit, position);
        const enum evidence evidence = audited->failed > 0   ? EVIDENCE_CONFIRMED
                                       : audited->passed > 0 ? EVIDENCE_NOT_SHOWN
                                                             : EVIDENCE_NOT_TESTED;
        if (evidence != EVIDENCE_NOT_SHOWN || entry->intermittent)
            add_hazard(choice,
                       (struct hazard){entry->name, entry->reason, entry->avoid,
                                       .outcome = worst_symptom(entry), .evidence = evidence});
    }
    audit_free(&audit);
}

static void assess_suite(struct choice *choice)
{
    FOR_EACH (result, &choice->run.results)
        if (!choice->failure && result->verdict == VERDICT_NEW)
            choice->failure = result;
    add_bugs_that_showed(choice);
    add_bugs_on_record(choice);
}

static const char *problem_of(const struct choice *choice)
{
    const struct stack *stack = choice_stack(choice);

    if (!stack || stack->problem)
        return stack ? stack->problem : "it was interrupted";
    if (stack->ignored)
        return stack->ignored;
    if (!choice->run.complete)
        return "it was interrupted";
    FOR_EACH (result, &choice->run.results)
        if (result->outcome == OUTCOME_PASS || rc_is_failure(result->outcome))
            return NULL;
    return "all that was to run was skipped";
}

void choice_assess(struct choice *choice)
{
    choice->problem = or_else(choice->problem, problem_of(choice));
    if (choice->problem)
        return;
    FOR_EACH (result, &choice->run.results)
        choice->passed += result->outcome == OUTCOME_PASS;
    if (is_for_a_program(choice))
        assess_program(choice);
    else
        assess_suite(choice);
}

/* Settings have a price, so the site gets only the cures of bugs that it was seen to have. A
 * program may fail by a bug whose trigger the layer cannot see, so it gets all. */
struct strings cures_worth_trying(const struct choice *choice)
{
    struct strings cures = {0};

    FOR_EACH (hazard, &choice->hazards)
        if (hazard->cure && !contains(&choice->cures, hazard->cure) &&
            (is_for_a_program(choice) || hazard->evidence == EVIDENCE_CONFIRMED))
            add_once(&cures, hazard->cure);
    if (cures.count > 0 || !choice->failure || !is_for_a_program(choice))
        return cures;
    FOR_EACH (rule, &choice->rules)
        if (rule_can_show(rule) && rule->entry->cure &&
            !contains(&choice->cures, rule->entry->cure))
            add_once(&cures, rule->entry->cure);
    return cures;
}

size_t count_hazards(const struct choice *choice, enum outcome outcome)
{
    size_t count = 0;

    FOR_EACH (hazard, &choice->hazards)
        count += hazard->outcome == outcome;
    return count;
}

enum { DEMERIT_COUNT = 8 };

/* What speaks against a choice, weightiest first. */
struct demerits {
    size_t counts[DEMERIT_COUNT];
};

static struct demerits demerits_of(const struct choice *choice)
{
    size_t confirmed = 0;

    FOR_EACH (hazard, &choice->hazards)
        confirmed += is_for_a_program(choice) && hazard->evidence == EVIDENCE_CONFIRMED;
    return (struct demerits){{choice->problem != NULL, choice->failure && is_for_a_program(choice),
                              confirmed, count_hazards(choice, OUTCOME_WRONG),
                              choice->hazards.count, !choice_is_default(choice),
                              choice->cures.count, choice->order}};
}

static int compare_choices(const void *a, const void *b)
{
    const struct demerits x = demerits_of(a);
    const struct demerits y = demerits_of(b);

    for (size_t i = 0; i < DEMERIT_COUNT; i++)
        if (x.counts[i] != y.counts[i])
            return x.counts[i] < y.counts[i] ? -1 : 1;
    return 0;
}

void choices_rank(struct choices *choices)
{
    SORT(choices, compare_choices);
}

/* The ranking knows nothing of speed, and may put TCP above the fastest network for one bug less.
 * That can be worth it for one program, but not as everybody's default. So a site keeps its own
 * transport, if that works. */
const struct choice *recommended_choice(const struct choices *choices)
{
    const struct choice *best = choices->items;

    if (!best || best->problem)
        return NULL;
    if (is_for_a_program(best))
        return best->failure ? NULL : best;
    FOR_EACH (choice, choices)
        if (choice_is_default(choice) && !choice->problem)
            return choice;
    return best;
}
