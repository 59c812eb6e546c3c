/* How several observations of one case become its result. */
#include "selftest/unit/unit.h"

#define KNOWN_CRASH "case c_x\n outcome crash\n reason r\n"

static const struct failure passed = {.outcome = OUTCOME_PASS};
static const struct failure wrong = {OUTCOME_WRONG, .check = "target"};
static const struct failure crash = {OUTCOME_CRASH, .signal = "SIGSEGV"};

static const struct result *result_of(struct run *run, const char *expected)
{
    judge_by(run, expected);
    assert_int_equal(run->results.count, 1);
    return run->results.items;
}

static void a_pass_never_undoes_a_failure(void **state)
{
    (void)state;
    for (int place = 0; place < 3; place++) {
        struct run run = sample_run();

        for (int i = 0; i < 3; i++)
            observe(&run, "c_x", i == 2 ? PASS_VALGRIND : PASS_NATIVE, i == place ? wrong : passed);

        const struct result *result = result_of(&run, "");

        assert_int_equal(result->outcome, OUTCOME_WRONG);
        assert_int_equal(result->verdict, VERDICT_NEW);
        assert_int_equal(result->pass, place == 2 ? PASS_VALGRIND : PASS_NATIVE);
        assert_true(result->valgrind_checked);
        run_free(&run);
    }
}

static void a_new_failure_outranks_a_worse_one_that_is_known(void **state)
{
    (void)state;
    for (int first = 0; first < 2; first++) {
        struct run run = sample_run();

        observe(&run, "c_x", PASS_NATIVE, first ? wrong : crash);
        observe(&run, "c_x", PASS_NATIVE, first ? crash : wrong);
        assert_int_equal(result_of(&run, "")->outcome, OUTCOME_CRASH);
        assert_int_equal(result_of(&run, KNOWN_CRASH)->outcome, OUTCOME_WRONG);
        assert_int_equal(result_of(&run, KNOWN_CRASH)->verdict, VERDICT_NEW);
        run_free(&run);
    }
}

static void each_symptom_is_listed_once(void **state)
{
    struct run run = sample_run();

    (void)state;
    observe(&run, "c_x", PASS_NATIVE, wrong);
    observe(&run, "c_x", PASS_NATIVE, crash);
    observe(&run, "c_x", PASS_NATIVE, wrong);

    const struct failures *failures = &diagnosis_of(result_of(&run, KNOWN_CRASH))->failures;

    assert_int_equal(failures->count, 2);
    FOR_EACH (failure, failures)
        assert_int_equal(failure->verdict,
                         failure->outcome == OUTCOME_CRASH ? VERDICT_KNOWN : VERDICT_NEW);
    run_free(&run);
}

static void a_new_finding_outranks_a_known_failure(void **state)
{
    struct run run = sample_run();

    (void)state;
    observe(&run, "c_x", PASS_VALGRIND, crash);
    assert_int_equal(result_of(&run, KNOWN_CRASH)->verdict, VERDICT_KNOWN);
    PUSH(&run.findings, (struct finding){"invalid-write", "ucx", .frames = "f", .id = "c_x",
                                         .transport = sample_stack.transport});
    assert_int_equal(result_of(&run, KNOWN_CRASH)->outcome, OUTCOME_MEMORY);
    assert_int_equal(result_of(&run, KNOWN_CRASH)->verdict, VERDICT_NEW);
    run_free(&run);
}

static void a_known_error_explains_wrong_data_only_in_its_own_launch(void **state)
{
    static const char known[] = "case c_x\n outcome error\n reason r\n";
    struct run run = sample_run();

    (void)state;
    observe(&run, "c_x", PASS_NATIVE, (struct failure){OUTCOME_ERROR, .call = "MPI_Put"});
    observation_add_failure(LAST(&run.observations), &wrong);
    assert_int_equal(result_of(&run, known)->verdict, VERDICT_KNOWN);
    observe(&run, "c_x", PASS_NATIVE, wrong);
    assert_int_equal(result_of(&run, known)->verdict, VERDICT_NEW);
    run_free(&run);
}

static void the_suites_own_trouble_leaves_a_case_owed(void **state)
{
    struct run run = sample_run();

    (void)state;
    run_add_case(&run, &(struct test_case){"c_x", .planned = true});
    observe(&run, "c_x", PASS_NATIVE, (struct failure){.outcome = OUTCOME_NOT_RUN});
    details_for(LAST(&run.observations))->trouble = "out of memory";
    assert_int_equal(result_of(&run, "")->outcome, OUTCOME_NOT_RUN);
    assert_int_equal(run_status(&run), STATUS_UNTRUSTED);
    observe(&run, "c_x", PASS_NATIVE, passed);
    assert_int_equal(result_of(&run, "")->outcome, OUTCOME_PASS);
    assert_int_equal(run_status(&run), STATUS_OK);
    run_free(&run);
}

static void transports_are_kept_apart(void **state)
{
    struct run run = sample_run();
    struct observation elsewhere = observation_of("c_x", PASS_NATIVE, crash);

    (void)state;
    elsewhere.transport = "sm";
    run_observe(&run, &elsewhere);
    observe(&run, "c_x", PASS_NATIVE, passed);
    assert_int_equal(result_of(&run, "")->outcome, OUTCOME_PASS);
    run_free(&run);
}

int run_merge_tests(void)
{
    const struct CMUnitTest merge_tests[] = {
        cmocka_unit_test(a_pass_never_undoes_a_failure),
        cmocka_unit_test(a_new_failure_outranks_a_worse_one_that_is_known),
        cmocka_unit_test(each_symptom_is_listed_once),
        cmocka_unit_test(a_new_finding_outranks_a_known_failure),
        cmocka_unit_test(a_known_error_explains_wrong_data_only_in_its_own_launch),
        cmocka_unit_test(the_suites_own_trouble_leaves_a_case_owed),
        cmocka_unit_test(transports_are_kept_apart),
    };

    return cmocka_run_group_tests(merge_tests, NULL, NULL);
}
