#include "harness/judge/judge.h"

#include "harness/judge/baseline.h"
#include "harness/judge/causes.h"
#include "harness/judge/findings.h"
#include "harness/judge/pending.h"
#include "harness/judge/presumed.h"
#include "harness/judge/sanitized.h"
#include "harness/judge/warnings.h"

#include <stdlib.h>

struct context {
    struct run *run;
    struct stack *stack;
    const struct rules *rules;
    struct findings findings;    /* the stack's */
    struct table worst_findings; /* the position of each case's worst finding, by case id */
};

/* Blocks that fill a pool, and have the same signature in one launch, become one finding. Losses
 * stay with their cases, since the entry of a known leak bounds it by the case's calls. */
static void merge_one_time(struct findings *findings)
{
    struct table positions = {0};
    struct text key = {0};
    size_t kept = 0;

    FOR_EACH (finding, findings) {
        const bool merges =
            fills_a_pool(finding) && finding->log && equal(finding->kind, "reachable");
        size_t *position = merges ? table_at(&positions, text_set(&key, "%s %s", finding->log,
                                                                  finding_signature(finding)))
                                  : NULL;
        if (position && *position) {
            findings->items[*position - 1].bytes += finding->bytes;
            findings->items[*position - 1].blocks += finding->blocks;
            continue;
        }
        findings->items[kept++] = *finding;
        if (position)
            *position = kept;
    }
    findings->count = kept;
    table_free(&positions);
    text_clear(&key);
}

/* A thousand cases may have the same finding, so its backtrace is stored with only one of them.
 * Reports group findings by verdict and growth class, and show the first of each group, so that one
 * gets a copy. */
static void share_backtraces(struct findings *findings)
{
    struct table with_backtrace = {0};

    FOR_EACH (finding, findings)
        if (finding->backtrace)
            *table_at(&with_backtrace, finding_signature(finding)) =
                (size_t)(finding - findings->items) + 1;
    FOR_EACH (finding, findings) {
        const size_t source = table_get(&with_backtrace, finding_signature(finding));
        const char *group =
            format("%d %d %s", finding->verdict, finding->growth_class, finding_signature(finding));
        if ((*table_at(&with_backtrace, group))++ == 0 && source && !finding->backtrace) {
            finding->backtrace = AT_POSITION(findings, source)->backtrace;
            finding->suppression = AT_POSITION(findings, source)->suppression;
        }
    }
    table_free(&with_backtrace);
}

/* Takes the stack's findings out of the run. */
static void judge_all_findings(struct context *context)
{
    struct findings *all = &context->run->findings;
    struct findings *own = &context->findings;
    size_t kept = 0;

    FOR_EACH (finding, all) {
        if (equal(finding->transport, context->stack->transport))
            PUSH(own, *finding);
        else
            all->items[kept++] = *finding;
    }
    all->count = kept;
    merge_one_time(own);
    judge_findings(context->rules, context->run, own);
    if (context->stack->sanitizer)
        explain_sanitizers_errors(context->rules, context->run, own);
    share_backtraces(own);
    FOR_EACH (finding, own) {
        size_t *position = table_at(&context->worst_findings, finding->id);
        if (!fills_a_pool(finding) &&
            (!*position || finding->verdict > AT_POSITION(own, *position)->verdict))
            *position = (size_t)(finding - own->items) + 1;
    }
}

static void add_failure_once(struct failures *failures, const struct failure *failure)
{
    FOR_EACH (other, failures)
        if (same_symptom(other, failure) && other->verdict == failure->verdict &&
            other->pass == failure->pass && equal(other->calls, failure->calls) &&
            other->bytes >= failure->bytes)
            return;
    PUSH(failures, *failure);
}

static void take_failures(const struct context *context, const struct test_case *each,
                          const struct observation *seen, struct result *result)
{
    const struct details *details = details_of(seen);

    FOR_EACH (stored, &details->failures) {
        /* The error at which a sanitizer stopped is a finding, and is judged as one. */
        if (equal(stored->signal, ended_by_sanitizer) &&
            table_get(&context->worst_findings, each->id))
            continue;
        const struct ruling ruling = explain_failure(context->rules, each, seen, stored);
        struct diagnosis *diagnosis = diagnosis_for(result);
        struct failure failure = *stored;
        failure.pass = seen->pass;
        failure.verdict = ruling.verdict;
        failure.entry = ruling.why.note ? NULL : ruling.why.entry;
        failure.by_site = failure.entry && ruling.why.by_site;
        failure.old = false;
        add_failure_once(&diagnosis->failures, &failure);
        if (rc_is_failure(result->outcome) &&
            failure_severity(&failure) <= failure_severity(&diagnosis->worst))
            continue;
        *diagnosis = (struct diagnosis){
            failure,        diagnosis->failures, each->traits,     NULL,
            details->again, details->log,        details->program, .why = ruling.why};
        result->outcome = failure.outcome;
        result->verdict = failure.verdict;
        result->pass = seen->pass;
    }
}

/* If the case passed when it was run alone, its own command will not show the failure. The rerun's
 * observation has a command that includes the cases before it, so that one is given. */
static void note_rerun(const struct context *context, const struct case_file *file,
                       struct result *result)
{
    FOR_EACH_OBSERVATION (seen, context->run, file, result->transport) {
        if (!seen->rerun || seen->outcome != OUTCOME_PASS || seen->pass != result->pass ||
            !details_of(seen)->again)
            continue;
        diagnosis_for(result)->again = details_of(seen)->again;
        result->diagnosis->worst.message = format(
            "%s (it passed when run alone: it is intermittent, or needs the cases before it)",
            or_else(result->diagnosis->worst.message, ""));
        return;
    }
}

/* Gives its result to a case that never failed. Native observations come before those under
 * Valgrind, and among them a pass comes before a skip. */
static void take_best_observation(const struct context *context, const struct case_file *file,
                                  struct result *result)
{
    const struct observation *best = NULL;

    FOR_EACH_OBSERVATION (seen, context->run, file, result->transport)
        if (!best || seen->pass < best->pass ||
            (seen->pass == best->pass && seen->outcome < best->outcome))
            best = seen;
    if (!best)
        return;
    const char *message = or_else(details_of(best)->trouble, details_of(best)->message);
    result->outcome = best->outcome;
    result->pass = best->pass;
    result->omitted = best->omitted;
    result->by_chance = best->by_chance;
    if (message)
        diagnosis_for(result)->worst.message = message;
    if (best->outcome == OUTCOME_NOT_RUN) {
        diagnosis_for(result)->why = explain_absence(context->rules, context->run, best).why;
        result->diagnosis->sampled = !details_of(best)->trouble;
    }
}

static void note_fixed(const struct context *context, const struct test_case *each,
                       struct result *result)
{
    const struct rule *rule = rule_that_expects(context->rules, each, PASS_NATIVE);

    if (!rule && result->valgrind_checked)
        rule = rule_that_expects(context->rules, each, PASS_VALGRIND);
    if (rule && !sanitizer_may_hide(context->stack, rule->entry)) {
        result->verdict = VERDICT_FIXED;
        diagnosis_for(result)->why = explanation_from(rule, NULL);
    }
}

static struct result judge_case(const struct context *context, const struct case_file *file)
{
    const struct test_case each =
        case_as_run(context->run, context->stack->transport, file->each.id);
    const size_t position = table_get(&context->worst_findings, each.id);
    const struct finding *finding = position ? AT_POSITION(&context->findings, position) : NULL;
    struct result result = {each.id,
                            context->stack->transport,
                            .ranks = each.ranks,
                            .flavour = each.flavour,
                            .advisory = each.advisory,
                            .at_startup = each.at_startup};

    FOR_EACH_OBSERVATION (seen, context->run, file, result.transport) {
        take_failures(context, &each, seen, &result);
        result.valgrind_checked = result.valgrind_checked || seen->leak_checked;
    }
    if (rc_is_failure(result.outcome))
        note_rerun(context, file, &result);
    else
        take_best_observation(context, file, &result);
    if (result.outcome == OUTCOME_PASS)
        note_fixed(context, &each, &result);
    const bool was_stopped =
        result.outcome == OUTCOME_CRASH && diagnosis_of(&result)->failures.count == 0;
    if (finding && (result.outcome == OUTCOME_PASS || was_stopped ||
                    (finding->verdict == VERDICT_NEW && result.verdict != VERDICT_NEW)))
        result_take_finding(&result, finding);
    return result;
}

static const char *why_pending(const struct context *context, const struct case_file *file)
{
    const char *why = NULL;

    FOR_EACH_OBSERVATION (seen, context->run, file, context->stack->transport) {
        if (details_of(seen)->stand_in)
            why = format("it was left out for %s, whose entry does not cover it now",
                         seen->details->stand_in);
        why = or_else(details_of(seen)->trouble, why);
    }
    return why ? format(": %s", why) : "";
}

static const char *pending_problem(const struct context *context)
{
    static const char *const lacks[] = {
        [PENDING_NATIVE_RUN] = "no result", [PENDING_LEAK_CHECK] = "no leak check"};
    const struct case_file *examples[PENDING_COUNT] = {NULL};
    uint64_t counts[PENDING_COUNT] = {0};
    struct text text = {0};

    FOR_EACH (file, &context->run->cases) {
        const enum pending pending =
            case_pending(context->rules, context->run, context->stack, file);
        if (counts[pending]++ == 0)
            examples[pending] = file;
    }
    for (enum pending pending = PENDING_NATIVE_RUN; pending < PENDING_COUNT; pending++)
        if (examples[pending])
            text_add(&text, "%s%s case%s %s, such as %s%s", text.count ? "; " : "",
                     with_commas(counts[pending]), counts[pending] == 1 ? " has" : "s have",
                     lacks[pending], examples[pending]->each.id,
                     why_pending(context, examples[pending]));
    return or_else(text_finish(&text), NULL);
}

void judge_stack(struct run *run, struct stack *stack, const struct rules *rules)
{
    struct context context = {run, stack, .rules = rules};

    judge_all_findings(&context);
    run->baseline = stack->baseline = NULL;
    stack->valgrind_checked = 0;
    FOR_EACH (file, &run->cases) {
        if (!first_observation(run, file, stack->transport) ||
            starts_with(file->each.id, REPLAY_PREFIX))
            continue;
        const struct result result = judge_case(&context, file);
        stack->valgrind_checked += result.valgrind_checked;
        run_put_result(run, &result);
    }
    if (stack->finished && stack_is_usable(stack) && !stack->problem)
        stack->problem = pending_problem(&context);
    find_causes(run, stack->transport);
    FOR_EACH (finding, &context.findings)
        PUSH(&run->findings, *finding);
    warnings_judge(run, stack, rules);
    stack->presumed_not_shown = presumed_not_shown(run, stack, rules);
    free(context.findings.items);
    table_free(&context.worst_findings);
}

void judge_run(struct run *run, const struct sources *sources)
{
    run_drop_results(run);
    FOR_EACH (stack, &run->stacks) {
        struct rules rules = rules_for(sources_load(sources, stack), stack);
        stack->stale = NULL;
        judge_stack(run, stack, &rules);
        rules_free(&rules);
    }
    if (sources->baseline)
        baseline_judge(run, sources->baseline);
}
