/* A property, over random runs: after accept, the same run is green, and nothing else is covered.
 */
#include "harness/bugs/accept.h"
#include "selftest/unit/unit.h"

static struct run random_run(uint64_t *seed)
{
    static const enum outcome outcomes[] = {OUTCOME_PASS,  OUTCOME_PASS, OUTCOME_WRONG,
                                            OUTCOME_CRASH, OUTCOME_HANG, OUTCOME_ERROR};
    static const char *const checks[] = {"target", "overrun", "odd {check"};
    struct run run = {0};

    for (unsigned i = 0; i < 48; i++) {
        struct result result = {
            format("c_t%u/a%u/b%u%s", i % 2, i / 2 % 4, i / 8 % 3, i / 24 ? "/c" : ""),
            sample_stack.transport, .outcome = outcomes[draw(seed, COUNT(outcomes))]};

        result.verdict = rc_is_failure(result.outcome) ? VERDICT_NEW : VERDICT_OK;
        detail_for(&result)->check = checks[draw(seed, COUNT(checks))];
        run_add_result(&run, &result);
        PUSH(&run.findings, (struct finding){"definite", "lib x", .phase = "case",
                                             .nature = draw(seed, 2) ? "grows" : "unknown",
                                             .frames = format("f%zu g", draw(seed, 3)),
                                             .id = result.id, .transport = result.transport,
                                             .bytes = 1 + draw(seed, 999), .blocks = 1});
    }
    return run;
}

static void accepted_run_is_green_and_no_wider(void **state)
{
    uint64_t seed = 7;

    (void)state;
    for (int round = 0; round < 100; round++) {
        const struct run run = random_run(&seed);
        const struct judge judge =
            judge_from(accept_stack(&(struct acceptance){.reason = "a\ncase *"}, &run,
                                    &sample_stack, &(struct entries){0}));

        FOR_EACH (result, &run.results) {
            judge_result(&judge, result);
            assert_int_equal(result->verdict,
                             rc_is_failure(result->outcome) ? VERDICT_KNOWN : VERDICT_OK);
        }
        judge_findings(&judge, run.findings.items, run.findings.count);
        FOR_EACH (finding, &run.findings)
            assert_int_equal(finding->verdict, VERDICT_KNOWN);
    }
}

int run_accept_tests(void)
{
    const struct CMUnitTest accept[] = {cmocka_unit_test(accepted_run_is_green_and_no_wider)};

    return cmocka_run_group_tests(accept, NULL, NULL);
}
