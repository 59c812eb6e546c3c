#include "selftest/unit/unit.h"

#define WRONG_PUT "case c_put/*\n outcome wrong\n reason r\n"
#define LEAK "finding reachable\n owner ucx\n bytes 100\n reason r\n"

static enum verdict verdict_of(const char *expected, enum outcome outcome, const char *check)
{
    const struct judge judge = judge_from(expected);
    struct result result = {"c_put/create/x", .flavour = "create", .outcome = outcome};

    detail_for(&result)->check = check;
    judge_result(&judge, &result);
    return result.verdict;
}

static void an_entry_covers_only_its_own_way_of_failing(void **state)
{
    (void)state;
    assert_int_equal(verdict_of(WRONG_PUT, OUTCOME_WRONG, "target"), VERDICT_KNOWN);
    assert_int_equal(verdict_of(WRONG_PUT, OUTCOME_CRASH, NULL), VERDICT_NEW);
    assert_int_equal(verdict_of(WRONG_PUT, OUTCOME_WRONG, "overrun"), VERDICT_NEW);
    assert_int_equal(verdict_of(WRONG_PUT "check result", OUTCOME_WRONG, "target"), VERDICT_NEW);
    assert_int_equal(verdict_of(WRONG_PUT, OUTCOME_PASS, NULL), VERDICT_FIXED);
    assert_int_equal(verdict_of(WRONG_PUT, OUTCOME_SKIP, NULL), VERDICT_OK);
}

static enum verdict hang_verdict(const char *message)
{
    const struct judge judge =
        judge_from("case c_put/*\n outcome hang\n call MPI_Win_start\n reason r\n");
    struct result result = {"c_put/create/x", .flavour = "create", .outcome = OUTCOME_HANG};

    *detail_for(&result) = (struct detail){.call = "MPI_Win_free", .message = message};
    judge_result(&judge, &result);
    return result.verdict;
}

static void a_hang_is_known_if_any_rank_waits_in_the_call(void **state)
{
    (void)state;
    assert_int_equal(hang_verdict("rank 0 in MPI_Win_free, rank 1 in MPI_Win_start"),
                     VERDICT_KNOWN);
    assert_int_equal(hang_verdict("rank 0 in MPI_Win_free, rank 1 in MPI_Win_wait"), VERDICT_NEW);
}

static void each_condition_limits_an_entry(void **state)
{
    static const char *const conditions[][2] = {
        {"versions 5..", "versions 5.0.1"},
        {"np 2", "np 3.."},
        {"nodes 1", "nodes 2.."},
        {"arch x86_64", "arch aarch64"},
        {"component osc=rdma", "component osc=sm"},
        {"transports tcp", "transports sm"},
        {"pass native", "pass valgrind"},
        {"except */y", "except */x"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT(conditions); i++) {
        assert_int_equal(
            verdict_of(format(WRONG_PUT "%s", conditions[i][0]), OUTCOME_WRONG, "target"),
            VERDICT_KNOWN);
        assert_int_equal(
            verdict_of(format(WRONG_PUT "%s", conditions[i][1]), OUTCOME_WRONG, "target"),
            VERDICT_NEW);
    }
}

static void an_intermittent_entry_is_never_fixed(void **state)
{
    (void)state;
    assert_int_equal(verdict_of(WRONG_PUT "intermittent yes", OUTCOME_WRONG, "target"),
                     VERDICT_FLAKY);
    assert_int_equal(verdict_of(WRONG_PUT "intermittent yes", OUTCOME_PASS, NULL), VERDICT_OK);
}

static void files_read_the_same_however_they_were_saved(void **state)
{
    (void)state;
    assert_int_equal(verdict_of("\xef\xbb\xbf"
                                "CASE\tC_Put/*\r\n\r\n\tOutcome\tWRONG\r\nreason r",
                                OUTCOME_WRONG, "target"),
                     VERDICT_KNOWN);
}

static enum verdict leak_verdict(const char *expected, uint64_t bytes, const char *nature)
{
    const struct judge judge = judge_from(expected);
    struct finding finding = {"reachable",      "ucx",         .phase = "init",
                              .nature = nature, .frames = "f", .id = "c_x",
                              .bytes = bytes,   .blocks = 1,   .at_startup = true};

    judge_findings(&judge, &finding, 1);
    return finding.verdict;
}

static enum verdict verdict_with_stack(const char *expected, const char *backtrace)
{
    const struct judge judge = judge_from(expected);
    struct finding finding = {"definite",      "ucx",       .nature = "grows",
                              .frames = "api", .id = "c_x", .backtrace = backtrace};

    judge_findings(&judge, &finding, 1);
    return finding.verdict;
}

#define INNER_LEAK \
    "finding definite\n owner ucx\n frames inner *\n nature grows\n bytes 9\n reason r\n"

static void frames_are_waived_only_where_the_library_is_stripped(void **state)
{
    static const char stripped[] = "malloc (in v.so)\n??? (in libucp.so)\napi (in libucp.so)\n";
    static const char named[] = "malloc (in v.so)\napi (in libucp.so)\n??? (in libmpi.so)\n";

    (void)state;
    assert_int_equal(verdict_with_stack(INNER_LEAK "symbols yes", stripped), VERDICT_KNOWN);
    assert_int_equal(verdict_with_stack(INNER_LEAK "symbols yes", named), VERDICT_NEW);
    assert_int_equal(verdict_with_stack(INNER_LEAK, stripped), VERDICT_NEW);
}

static void start_up_leaks_are_advisory_without_a_baseline(void **state)
{
    (void)state;
    assert_int_equal(leak_verdict("", 8, "one-time"), VERDICT_ADVISORY);
    assert_int_equal(leak_verdict("baseline", 8, "one-time"), VERDICT_NEW);
    assert_int_equal(leak_verdict("", 8, "grows"), VERDICT_NEW);
}

static void a_known_leak_that_grows_is_new(void **state)
{
    (void)state;
    assert_int_equal(leak_verdict(LEAK "baseline", 100, "one-time"), VERDICT_KNOWN);
    assert_int_equal(leak_verdict(LEAK "baseline", 101, "one-time"), VERDICT_NEW);
    assert_int_equal(leak_verdict(LEAK, 8, "grows"), VERDICT_NEW);
}

int run_judge_tests(void)
{
    const struct CMUnitTest judge[] = {
        cmocka_unit_test(an_entry_covers_only_its_own_way_of_failing),
        cmocka_unit_test(a_hang_is_known_if_any_rank_waits_in_the_call),
        cmocka_unit_test(frames_are_waived_only_where_the_library_is_stripped),
        cmocka_unit_test(each_condition_limits_an_entry),
        cmocka_unit_test(an_intermittent_entry_is_never_fixed),
        cmocka_unit_test(files_read_the_same_however_they_were_saved),
        cmocka_unit_test(start_up_leaks_are_advisory_without_a_baseline),
        cmocka_unit_test(a_known_leak_that_grows_is_new),
    };

    return cmocka_run_group_tests(judge, NULL, NULL);
}
