/* A property, over random runs: after accept, the same run is green, and nothing else is covered.
 */
#include "harness/judge/accept.h"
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
        /* The second half has the traits of the first, so that some causes need ids. */
        run_add_case(&run, &(struct test_case){id,
                                               format("test=c_t%u op=a%u type=b%u", i % 2,
                                                      i / 2 % 4, i / 8 % 3 + i / 40),
                                               .planned = true});
        observe(&run, id, PASS_NATIVE, failure);
        finding.growth_class = draw(seed, 2) ? GROWTH_GROWS : GROWTH_UNKNOWN;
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

/* BXOR fails on both wide types; nothing was tried with the third. */
static void a_cause_is_one_entry_by_its_traits(void **state)
{
    static const char *const types[] = {"int32", "int64", "uint64"};
    struct run run = sample_run();

    (void)state;
    for (size_t i = 0; i < 2 * COUNT(types); i++) {
        const char *op = i % 2 ? "bxor" : "sum";
        const char *id = format("c_t/%s/%s", op, types[i / 2]);
        run_add_case(&run,
                     &(struct test_case){
                         id, format("op=%s type=%s width=%d", op, types[i / 2], i < 2 ? 4 : 8),
                         .planned = true});
        observe(&run, id, PASS_NATIVE,
                (struct failure){i % 2 && i > 1 ? OUTCOME_WRONG : OUTCOME_PASS, .check = "target"});
    }
    struct acceptance acceptance = {.reason = "r"};
    const char *accepted = accept_stack(&acceptance, &run, run.stacks.items, (struct entries){0});
    assert_int_equal(acceptance.entries, 1);
    assert_non_null(regex_first("when +op=bxor type=int64\\|uint64$", accepted));
    run.stacks.items->np = 3;
    judge_by(&run, accepted);
    assert_int_equal(run_status(&run), STATUS_OK);
    run_free(&run);
}

static void a_crash_that_another_bug_caused_is_left_out(void **state)
{
    struct run run = sample_run();
    struct observation cause =
        observation_of("c_t/a", PASS_NATIVE, (struct failure){OUTCOME_WRONG, .check = "stray"});
    struct observation victim =
        observation_of("c_t/b", PASS_NATIVE, (struct failure){OUTCOME_CRASH, .signal = "SIGABRT"});
    struct observation alone =
        observation_of("c_t/b", PASS_NATIVE, (struct failure){.outcome = OUTCOME_PASS});
    struct acceptance acceptance = {.reason = "r"};

    (void)state;
    cause.details->log = victim.details->log = "logs/1";
    alone.rerun = true;
    run_observe(&run, &cause);
    run_observe(&run, &victim);
    run_observe(&run, &alone);
    const char *accepted = accept_stack(&acceptance, &run, run.stacks.items, (struct entries){0});
    assert_non_null(regex_first("c_t/a", accepted));
    assert_null(regex_first("c_t/b", accepted));
    assert_int_equal(acceptance.secondary, 1);
    run_free(&run);
}

int run_accept_tests(void)
{
    const struct CMUnitTest accept[] = {
        cmocka_unit_test(accepted_run_is_green_and_no_wider),
        cmocka_unit_test(a_cause_is_one_entry_by_its_traits),
        cmocka_unit_test(a_crash_that_another_bug_caused_is_left_out),
    };

    return cmocka_run_group_tests(accept, NULL, NULL);
}
