#include "harness/report/bug_cases.h"

#include "harness/judge/causes.h"
#include "harness/judge/expected.h"
#include "harness/report/groups.h"
#include "harness/report/known.h"

#include <stdlib.h>

static void add_case(struct shown_bugs *bugs, struct shown_bug shown, struct bug_case each)
{
    struct text key = {0};
    size_t *position = table_at(&bugs->positions, shown.key);

    if (!*position) {
        PUSH(bugs, shown);
        *position = bugs->count;
    }
    struct shown_bug *bug = AT_POSITION(bugs, *position);
    if (shown.outcome == OUTCOME_WRONG && bug->outcome != OUTCOME_WRONG) {
        bug->outcome = shown.outcome;
        bug->description = shown.description;
    }
    text_set(&key, "%s\t%s\t%s\t%s", shown.key, each.transport, each.id, or_else(each.site, ""));
    if ((*table_at(&bugs->cases, text_view(&key)))++ == 0)
        PUSH(&bug->cases, each);
    text_clear(&key);
}

static struct shown_bug with_entry(const struct explanation *why, enum outcome outcome)
{
    const char *name = known_bug_name(&(struct known_bug){.why = *why});

    return (struct shown_bug){name,
                              name,
                              or_else(why->reason, ""),
                              .outcome = outcome,
                              .presumed = why->presumed,
                              .intermittent = why->intermittent};
}

static void add_result(struct shown_bugs *bugs, const struct result *result)
{
    const struct diagnosis *diagnosis = diagnosis_of(result);
    const struct explanation *why = &diagnosis->why;
    /* A baseline can make a failure new although an entry explains it. */
    const bool is_explained =
        why->entry && (diagnosis->worst.entry || (result->verdict != VERDICT_NEW && !why->old));
    struct shown_bug bug = {.outcome = result->outcome};

    if (is_explained) {
        bug = with_entry(why, symptom_of(result));
    } else {
        bug.key = cause_key(result);
        bug.description = format("%s: %s", result->id, or_else(diagnosis->worst.message, ""));
    }
    add_case(bugs, bug, (struct bug_case){result->id, result->transport, NULL, result->pass});
}

static void add_finding(struct shown_bugs *bugs, const struct finding *finding)
{
    struct shown_bug bug = {.outcome = is_leak_kind(finding->kind) ? OUTCOME_LEAK : OUTCOME_MEMORY};

    if (finding->why.entry && finding->verdict != VERDICT_NEW && !finding->why.old) {
        bug = with_entry(&finding->why, bug.outcome);
    } else {
        bug.key = finding_cause(finding);
        bug.description =
            format("%s: %s: %s", finding->id, finding_owner(finding), finding_headline(finding));
    }
    add_case(
        bugs, bug,
        (struct bug_case){finding->id, finding->transport, finding_site(finding), PASS_VALGRIND});
}

void shown_bugs_add(struct shown_bugs *bugs, const struct run *run, const struct stack *stack)
{
    FOR_EACH (result, &run->results)
        if (rc_is_failure(result->outcome) && result->verdict != VERDICT_ADVISORY &&
            !rests_on_findings(result) && !explains_no_fault(&diagnosis_of(result)->why) &&
            equal(result->transport, stack->transport))
            add_result(bugs, result);
    FOR_EACH (finding, &run->findings)
        if (finding->id && finding->verdict != VERDICT_ADVISORY && !is_minor_finding(finding) &&
            !explains_no_fault(&finding->why) && equal(finding->transport, stack->transport))
            add_finding(bugs, finding);
}

const struct shown_bug *shown_bug_like(const struct shown_bugs *bugs, const struct shown_bug *bug)
{
    const size_t position = bug->name ? table_get(&bugs->positions, bug->key) : 0;

    return position ? AT_POSITION(bugs, position) : NULL;
}

void shown_bugs_free(struct shown_bugs *bugs)
{
    FOR_EACH (bug, bugs)
        free(bug->cases.items);
    free(bugs->items);
    table_free(&bugs->positions);
    table_free(&bugs->cases);
}

/* Valgrind reports a memory error only in the first case of a launch that has it, so a finding is
 * looked for in all cases. */
static struct table sites_of(const struct run *run, const struct stack *stack)
{
    struct table sites = {0};

    FOR_EACH (finding, &run->findings)
        if (equal(finding->transport, stack->transport))
            *table_at(&sites, finding_site(finding)) = 1;
    return sites;
}

/* From the least to the most that a case can say. */
enum showing { NOT_TRIED, PASSED, FAILED };

static enum showing showing_of(const struct bug_case *each, const struct result *result,
                               const struct table *sites)
{
    if (!result || (result->outcome != OUTCOME_PASS && !rc_is_failure(result->outcome)))
        return NOT_TRIED;
    if (each->site && result->valgrind_checked)
        return table_get(sites, each->site) ? FAILED : PASSED;
    if (result->outcome != OUTCOME_PASS &&
        (!rests_on_findings(result) || diagnosis_of(result)->failures.count > 0))
        return FAILED;
    return each->pass == PASS_NATIVE || result->valgrind_checked ? PASSED : NOT_TRIED;
}

struct trial shown_bug_trial(const struct shown_bug *bug, const struct run *run,
                             const struct stack *stack, bool own_transport)
{
    struct table sites = {0};
    struct table showings = {0};
    size_t counts[FAILED + 1] = {0};

    FOR_EACH (each, &bug->cases) {
        if (own_transport && !equal(each->transport, stack->transport))
            continue;
        if (each->site && sites.count == 0)
            sites = sites_of(run, stack);
        const enum showing showing =
            showing_of(each, run_result(run, stack->transport, each->id), &sites);
        size_t *earlier = table_at(&showings, each->id);
        if (showing <= *earlier)
            continue;
        counts[*earlier] -= *earlier != NOT_TRIED;
        counts[showing]++;
        *earlier = showing;
    }
    table_free(&sites);
    table_free(&showings);
    return (struct trial){counts[PASSED], counts[FAILED]};
}
