/* What exec makes of a program's calls and of their replays. */
#include "selftest/unit/unit.h"

#include "harness/report/reports.h"
#include "harness/report/safety.h"
#include "harness/report/warnings.h"

#include <stdlib.h>
#include <string.h>

#define XOR "call=accumulate effect=accumulate op=bxor"
#define AT_LINE(line, traits) "MPI_Accumulate\ta.c:" #line "\t" traits "\n"
#define XOR_BUG "bug xor\n when op=bxor\n outcome wrong\n reason r\n"

static const struct failure passes = {.outcome = OUTCOME_PASS};
static const struct failure exits_with_1 = {OUTCOME_ERROR, .message = "status 1"};
static const struct failure wrong_data = {OUTCOME_WRONG, .check = "target", .message = "not 3"};

static struct run run_of(const char *uses, struct failure ending)
{
    struct run run = sample_run();
    struct observation seen = observation_of("exec/a", PASS_NATIVE, ending);

    details_for(&seen)->uses = uses;
    run_observe(&run, &seen);
    return run;
}

static void add_replay(struct run *run, const char *uses, const char *traits, struct failure ending)
{
    struct observation seen =
        observation_of(format(REPLAY_PREFIX "%zu", run->observations.count), PASS_NATIVE, ending);

    details_for(&seen)->uses = uses;
    seen.details->traits = traits;
    seen.details->message = ending.outcome == OUTCOME_NOT_RUN ? "it is too large" : NULL;
    run_observe(run, &seen);
}

static const struct warning *named(const struct run *run, const char *name)
{
    FOR_EACH (warning, &run->warnings)
        if (equal(warning->name, name))
            return warning;
    return NULL;
}

static enum evidence evidence_after(const char *expected, const char *traits, struct failure ending)
{
    struct run run = run_of(AT_LINE(7, XOR), passes);

    add_replay(&run, AT_LINE(7, "-"), traits, ending);
    judge_by(&run, expected);
    assert_int_equal(run.results.count, 1);
    assert_int_equal(run_status(&run), STATUS_OK);

    const enum evidence evidence = named(&run, "xor")->evidence;

    run.strict = true;
    assert_int_equal(run_status(&run) == STATUS_OK, evidence == EVIDENCE_CLEARED);
    run_free(&run);
    return evidence;
}

static void replay_confirms_or_clears_only_what_it_tested(void **state)
{
    (void)state;
    assert_int_equal(evidence_after(XOR_BUG, XOR, wrong_data), EVIDENCE_CONFIRMED);
    assert_int_equal(evidence_after(XOR_BUG, XOR, passes), EVIDENCE_CLEARED);
    assert_int_equal(evidence_after(XOR_BUG " intermittent yes", XOR, passes), EVIDENCE_NOT_SHOWN);
    assert_int_equal(evidence_after(XOR_BUG, "op=sum", passes), EVIDENCE_NOT_TESTED);
    assert_int_equal(evidence_after(XOR_BUG, NULL, (struct failure){.outcome = OUTCOME_NOT_RUN}),
                     EVIDENCE_NOT_TESTED);
}

static void call_that_was_not_replayed_is_not_cleared_by_another(void **state)
{
    struct run run = run_of(AT_LINE(7, XOR) AT_LINE(8, XOR), passes);

    (void)state;
    add_replay(&run, AT_LINE(7, "-"), XOR, passes);
    add_replay(&run, AT_LINE(8, "-"), NULL, (struct failure){.outcome = OUTCOME_NOT_RUN});
    judge_by(&run, XOR_BUG);
    assert_int_equal(named(&run, "xor")->evidence, EVIDENCE_NOT_TESTED);
    assert_string_equal(named(&run, "not-tested")->sites, "MPI_Accumulate at a.c:8");
    run_free(&run);
}

static void leaks_and_misaligned_windows_are_notes(void **state)
{
    static const char bugs[] =
        "bug leaky\n when effect=accumulate\n kind definite\n owner yaksa\n bytes 76\n reason r\n"
        "bug packed\n when op=bxor\n outcome wrong\n check alignment\n reason r\n";
    struct run run = run_of(AT_LINE(7, XOR), passes);
    struct run to_nobody = run_of(AT_LINE(7, XOR " nothing=proc_null"), passes);

    (void)state;
    run.strict = true;
    judge_by(&run, bugs);
    assert_int_equal(named(&run, "leaky")->severity, SEVERITY_NOTE);
    assert_string_equal(named(&run, "packed")->symptom, "memory that is not aligned");
    assert_int_equal(run_status(&run), STATUS_OK);
    judge_by(&to_nobody, bugs);
    assert_int_equal(to_nobody.warnings.count, 0);
    run_free(&run);
    run_free(&to_nobody);
}

static enum whose_failure whose(const char *expected, struct failure ending, struct failure replay)
{
    struct run run = run_of(AT_LINE(7, XOR), ending);

    add_replay(&run, AT_LINE(7, "-"), XOR, replay);
    judge_by(&run, expected);

    const enum whose_failure answer = run.stacks.items->whose_failure;

    run_free(&run);
    return answer;
}

static void failure_is_the_librarys_if_a_replay_fails_alike(void **state)
{
    (void)state;
    assert_int_equal(whose(XOR_BUG, exits_with_1, wrong_data), FAILURE_OF_LIBRARY);
    assert_int_equal(whose("", exits_with_1, wrong_data), FAILURE_OF_LIBRARY);
    assert_int_equal(whose(XOR_BUG, exits_with_1, passes), FAILURE_UNEXPLAINED);
    assert_int_equal(whose(XOR_BUG " intermittent yes", exits_with_1, passes),
                     FAILURE_MAYBE_OF_LIBRARY);
    assert_int_equal(whose(XOR_BUG, (struct failure){.outcome = OUTCOME_HANG}, wrong_data),
                     FAILURE_MAYBE_OF_LIBRARY);
    assert_int_equal(whose(XOR_BUG, (struct failure){.outcome = OUTCOME_HANG}, passes),
                     FAILURE_UNEXPLAINED);
    assert_int_equal(whose(XOR_BUG, passes, wrong_data), FAILURE_NONE);
}

static bool report_has(void (*write)(const struct run *, FILE *), const struct run *run,
                       const char *words)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);

    write(run, file);
    fclose(file);

    const bool found = strstr(text, words) != NULL;

    free(text);
    return found;
}

static void warning_is_in_every_report_until_it_is_silenced(void **state)
{
    static void (*const writers[])(const struct run *, FILE *) = {warnings_write, junit_write,
                                                                  tap_write, html_write};
    struct run run = run_of(AT_LINE(7, XOR), passes);

    (void)state;
    run.strict = true;
    run.stacks.items->title = "MPICH";
    add_replay(&run, AT_LINE(7, "-"), XOR, wrong_data);
    for (int silenced = 0; silenced <= 1; silenced++) {
        run.silenced = silenced ? "unlisted-wrong-accumulate" : "another";
        judge_by(&run, "");
        assert_int_equal(run_status(&run), silenced ? STATUS_OK : STATUS_NEW_FAILURE);
        for (size_t i = 0; i < COUNT(writers); i++)
            assert_int_equal(report_has(writers[i], &run, "confirmed by a replay: not 3"),
                             !silenced);
    }
    run_free(&run);
}

static void several_transports_get_one_failure_and_a_conclusion(void **state)
{
    static const char *const transports[] = {"tcp", "tcp+a", "tcp+b"};
    struct run run = {.plan = "exec", .complete = true};
    struct rules rules = rules_from("");

    (void)state;
    for (size_t i = 0; i < COUNT(transports); i++) {
        struct observation seen =
            observation_of("exec/a", PASS_NATIVE, i == 1 ? passes : exits_with_1);
        PUSH(&run.stacks, sample_stack);
        LAST(&run.stacks)->title = "MPICH";
        LAST(&run.stacks)->transport = seen.transport = transports[i];
        details_for(&seen)->uses = AT_LINE(7, XOR);
        run_observe(&run, &seen);
        judge_stack(&run, LAST(&run.stacks), &rules);
    }
    assert_true(report_has(summary_write, &run, "  over tcp, tcp+b\n"));
    assert_true(report_has(summary_write, &run, "without a warning over tcp+a (1 of 3)"));
    rules_free(&rules);
    run_free(&run);
}

static const char *asked_for;

static void write_safety(const struct run *run, FILE *file)
{
    safety_write(run, asked_for, file);
}

static void where_calls_safe_only_what_it_has_tested(void **state)
{
    static const char *const traits[] = {"op=bor type=uint64 bytes=8", "op=sum type=int64 bytes=8",
                                         "op=sum type=uint64 bytes=16 + op=sum type=double"};
    struct run run = sample_run();

    (void)state;
    for (size_t i = 0; i < COUNT(traits); i++) {
        const char *id = format("c_x/%zu", i);
        run_add_case(&run, &(struct test_case){.id = id, .traits = traits[i]});
        observe(&run, id, PASS_NATIVE, i == 0 ? wrong_data : passes);
    }
    judge_by(&run, "");
    asked_for = "op=bor|sum type=uint64|int64";
    assert_true(report_has(write_safety, &run, "safe with op=sum, in the cases"));
    assert_true(report_has(write_safety, &run, "NOT TESTED: op=bor type=int64\n"));
    assert_true(
        report_has(write_safety, &run, "more than 16 bytes, derived datatypes, empty datatypes"));
    assert_false(report_has(write_safety, &run, "double"));
    run_free(&run);
}

int run_warning_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replay_confirms_or_clears_only_what_it_tested),
        cmocka_unit_test(call_that_was_not_replayed_is_not_cleared_by_another),
        cmocka_unit_test(leaks_and_misaligned_windows_are_notes),
        cmocka_unit_test(failure_is_the_librarys_if_a_replay_fails_alike),
        cmocka_unit_test(warning_is_in_every_report_until_it_is_silenced),
        cmocka_unit_test(several_transports_get_one_failure_and_a_conclusion),
        cmocka_unit_test(where_calls_safe_only_what_it_has_tested),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
