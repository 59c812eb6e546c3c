/* A property, over random runs: after accept, the same run is green, and nothing else is covered.
 */
#include "harness/bugs/accept.h"
#include "selftest/unit/unit.h"

static struct run random_run(uint64_t *seed)
{
    static const enum outcome outcomes[] = {OUTCOME_PASS,  OUTCOME_PASS, OUTCOME_WRONG,
                                            OUTCOME_CRASH, OUTCOME_HANG, OUTCOME_ERROR};
    static const char *const checks[] = {"target", "overrun", "odd {check"};
    struct run run = sample_run();

    for (unsigned i = 0; i < 48; i++) {
        const char *id = format("c_t%u/a%u/b%u%s", i % 2, i / 2 % 4, i / 8 % 3, i / 24 ? "/c" : "");
        struct failure failure = {.outcome = outcomes[draw(seed, COUNT(outcomes))]};
        struct finding finding = {
            "definite", "lib x", .phase = PHASE_CASE, .id = id, .transport = sample_stack.transport,
            .blocks = 1};

        failure.check = checks[draw(seed, COUNT(checks))];
        observe(&run, id, PASS_NATIVE, failure);
        finding.nature = draw(seed, 2) ? NATURE_GROWS : NATURE_UNKNOWN;
        finding.frames = format("f%zu g", draw(seed, 3));
        finding.bytes = 1 + draw(seed, 999);
        PUSH(&run.findings, finding);
    }
    return run;
}

static void accepted_run_is_green_and_no_wider(void **state)
{
    uint64_t seed = 7;

    (void)state;
    for (int round = 0; round < 100; round++) {
        struct run run = random_run(&seed);
        const char *accepted = accept_stack(&(struct acceptance){.reason = "a\ncase *"}, &run,
                                            run.stacks.items, (struct entries){0});

        judge_by(&run, accepted);
        assert_int_equal(run_status(&run), STATUS_OK);
        FOR_EACH (finding, &run.findings)
            assert_int_equal(finding->verdict, VERDICT_KNOWN);

        /* Without the findings, an entry that covers a case that passed shows as fixed. */
        run.findings.count = 0;
        judge_by(&run, accepted);
        FOR_EACH (result, &run.results)
            assert_int_equal(result->verdict,
                             rc_is_failure(result->outcome) ? VERDICT_KNOWN : VERDICT_OK);
        run_free(&run);
    }
}

int run_accept_tests(void)
{
    const struct CMUnitTest accept[] = {cmocka_unit_test(accepted_run_is_green_and_no_wider)};

    return cmocka_run_group_tests(accept, NULL, NULL);
}
