#include "harness/report/testcases.h"

#include "harness/report/reports.h"
#include "harness/report/warnings.h"

static const char *long_text_of(const char *backtrace, const struct explanation *why,
                                const char *again)
{
    const char *const parts[][2] = {{"", backtrace},
                                    {"note: ", why->note},
                                    {"reason: ", why->reason},
                                    {"link: ", why->link},
                                    {"again: ", again}};
    struct text text = {0};

    for (size_t i = 0; i < COUNT(parts); i++)
        if (or_else(parts[i][1], NULL))
            text_add(&text, "%s%s%s", parts[i][0], parts[i][1],
                     ends_with(parts[i][1], "\n") ? "" : "\n");
    return text_finish(&text);
}

/* Every start of MPI leaves some blocks once, such as the loader's. The summary does not count them
 * as bugs, so a start-up case that has no other findings has passed. */
static bool has_only_start_up_blocks(const struct run *run, const struct result *result)
{
    if (!result->at_startup || !rests_on_findings(result))
        return false;
    FOR_EACH (finding, &run->findings) {
        const bool is_harmless = is_leak_kind(finding->kind) ? finding->growth_class != GROWTH_GROWS
                                                             : equal(finding->owner, "loader");
        if (!is_harmless && equal(finding->id, result->id) &&
            equal(finding->transport, result->transport))
            return false;
    }
    return true;
}

static struct testcase from_result(const struct run *run, const struct result *result)
{
    const struct diagnosis *diagnosis = diagnosis_of(result);
    struct testcase testcase = {result->id, CASE_PASSED, rc_outcome_names[result->outcome],
                                or_else(diagnosis->worst.message, ""), ""};

    if (result->verdict == VERDICT_NEW || (result->verdict == VERDICT_FIXED && run->strict))
        testcase.state = CASE_FAILED;
    else if (has_only_start_up_blocks(run, result))
        testcase.state = CASE_PASSED;
    else if (rc_is_failure(result->outcome))
        testcase.state = CASE_EXPECTED;
    else if (result->outcome != OUTCOME_PASS)
        testcase.state = CASE_SKIPPED;
    if (testcase.state == CASE_EXPECTED)
        testcase.message = format("%s %s: %s", verdict_label(result->verdict, &diagnosis->why),
                                  testcase.type, or_else(diagnosis->why.reason, testcase.message));
    if (result->verdict == VERDICT_FIXED)
        testcase.message = "fixed: it passes, but is expected to fail";
    const char *whose = run_stack(run, result->transport)->whose_failure_reason;
    if (testcase.state == CASE_FAILED && whose)
        testcase.message = format("%s\n%s", testcase.message, whose);
    if (testcase.state == CASE_FAILED)
        testcase.details =
            long_text_of(diagnosis->worst.backtrace, &diagnosis->why, diagnosis->again);
    return testcase;
}

static void add_stack_cases(struct testcases *cases, const struct run *run,
                            const struct stack *stack)
{
    const bool absent = stack->state == STACK_ABSENT;

    if (stack->problem || !stack_is_usable(stack))
        PUSH(cases,
             (struct testcase){"transport",
                               absent && !stack->requested && !stack_is_lost(stack) ? CASE_SKIPPED
                                                                                    : CASE_BROKEN,
                               stack_state_names[stack->state], or_else(stack->problem, ""), ""});
    for (size_t i = 0; run->strict && stack_is_usable(stack) && i < FLAVOUR_COUNT; i++)
        if (stack->carriers[i].probed && stack->carriers[i].path == PATH_UNPROVED)
            PUSH(cases, (struct testcase){
                            format("transport/%s", flavour_names[i]), CASE_FAILED, "unproved",
                            "nothing shows that this transport carried the data", ""});
    if (stack == run->stacks.items && run_incompleteness(run))
        PUSH(cases, (struct testcase){"run/complete", CASE_BROKEN, "incomplete",
                                      run_incompleteness(run), ""});
    else if (stack == run->stacks.items && run_status(run) == STATUS_ABSENT && cases->count == 0)
        PUSH(cases, (struct testcase){"run/tested", CASE_BROKEN, "empty",
                                      "not all that was asked for could be tested", ""});
}

/* A warning is shown as a failure that is expected, until --strict makes it a real one. */
static void add_warnings(struct testcases *cases, const struct run *run, const struct stack *stack)
{
    FOR_EACH (warning, &run->warnings) {
        if (!equal(warning->transport, stack->transport) || warning->silenced ||
            warning->evidence == EVIDENCE_CLEARED)
            continue;
        const char *severity = severity_names[warning->severity];
        struct testcase testcase = {
            format("%s/%s", severity, warning->name), CASE_SKIPPED, severity,
            format("%s: %s\n%s", severity, warning->symptom, warning_details(warning)), ""};
        if (warning_stands(warning))
            testcase.state = run->strict ? CASE_FAILED : CASE_EXPECTED;
        PUSH(cases, testcase);
    }
}

/* A CI server keeps a record of every test in every build, and tens of thousands slow it down. So
 * in a large run, the cases of a test that did not fail become one for each state. */
enum { MOST_UNFOLDED_CASES = 10000 };

static void fold_quiet_cases(struct testcases *cases)
{
    static const char *const labels[] = {
        [CASE_PASSED] = "passed", [CASE_SKIPPED] = "skipped", [CASE_EXPECTED] = "known"};
    struct table counts = {0};
    size_t kept = 0;

    FOR_EACH (testcase, cases) {
        const bool folds = testcase->state < CASE_FAILED;
        if (folds)
            testcase->name = format("%s/(%s)", test_of(testcase->name), labels[testcase->state]);
        if (!folds || (*table_at(&counts, testcase->name))++ == 0)
            cases->items[kept++] = *testcase;
    }
    cases->count = kept;
    FOR_EACH (testcase, cases)
        if (testcase->state < CASE_FAILED)
            testcase->message =
                format("%s cases, such as: %s", with_commas(table_get(&counts, testcase->name)),
                       testcase->message);
    table_free(&counts);
}

struct testcases testcases_of(const struct run *run, const struct stack *stack)
{
    struct testcases cases = {0};

    add_stack_cases(&cases, run, stack);
    FOR_EACH (result, &run->results)
        if (equal(result->transport, stack->transport))
            PUSH(&cases, from_result(run, result));
    FOR_EACH (finding, &run->findings) {
        const struct result *result = run_result(run, finding->transport, finding->id);
        if (equal(finding->transport, stack->transport) && finding->verdict == VERDICT_NEW &&
            (!result || result->verdict != VERDICT_NEW))
            PUSH(&cases,
                 (struct testcase){
                     format("%s/finding-%zu", finding->id, (size_t)(finding - run->findings.items)),
                     CASE_FAILED, finding->kind,
                     format("%s: %s", finding_owner(finding), finding_headline(finding)),
                     long_text_of(finding->backtrace, &finding->why, finding->again)});
    }
    add_warnings(&cases, run, stack);
    if (run->results.count > MOST_UNFOLDED_CASES)
        fold_quiet_cases(&cases);
    return cases;
}
