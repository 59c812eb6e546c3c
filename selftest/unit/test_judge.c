#include "selftest/unit/unit.h"

#define WRONG_PUT "case c_put/*\n outcome wrong\n reason r\n"
#define LEAK "finding reachable\n owner ucx\n bytes 100\n reason r\n"

static const struct test_case put = {.id = "c_put/create/x"};

static enum verdict verdict_of(const char *expected, enum outcome outcome, const char *check)
{
    return failure_verdict(expected, put, (struct failure){outcome, .check = check});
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

static enum verdict hang_verdict(const char *calls)
{
    return failure_verdict("case c_put/*\n outcome hang\n call MPI_Win_start\n reason r\n", put,
                           (struct failure){OUTCOME_HANG, .call = "MPI_Win_free", .calls = calls});
}

static void a_hang_is_known_if_any_rank_waits_in_the_call(void **state)
{
    (void)state;
    assert_int_equal(hang_verdict("MPI_Win_free MPI_Win_start"), VERDICT_KNOWN);
    assert_int_equal(hang_verdict("MPI_Win_free MPI_Win_wait"), VERDICT_NEW);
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

static enum verdict leak_verdict(const char *expected, uint64_t bytes,
                                 enum growth_class growth_class)
{
    return finding_verdict(expected, NULL,
                           (struct finding){"reachable", "ucx", .phase = PHASE_INIT,
                                            .growth_class = growth_class, .frames = "f",
                                            .bytes = bytes, .blocks = 1, .at_startup = true});
}

static enum verdict verdict_with_stack(const char *expected, bool stripped)
{
    return finding_verdict(expected, NULL,
                           (struct finding){"definite", "ucx", .growth_class = GROWTH_GROWS,
                                            .frames = "api", .call = "MPI_Put",
                                            .stripped = stripped});
}

#define INNER_LEAK \
    "finding definite\n owner ucx\n frames inner *\n nature grows\n bytes 9\n reason r\n"

static void frames_are_waived_only_where_the_library_is_stripped(void **state)
{
    (void)state;
    assert_int_equal(verdict_with_stack(INNER_LEAK "call MPI_Put\nsymbols yes", true),
                     VERDICT_KNOWN);
    assert_int_equal(verdict_with_stack(INNER_LEAK "call MPI_Put\nsymbols yes", false),
                     VERDICT_NEW);
    assert_int_equal(verdict_with_stack(INNER_LEAK "call MPI_Put", true), VERDICT_NEW);
    /* Without a call in their place, the entry would cover every leak of its owner. */
    assert_int_equal(verdict_with_stack(INNER_LEAK "symbols yes", true), VERDICT_NEW);
}

static void reachable_blocks_are_advisory_without_a_baseline(void **state)
{
    (void)state;
    assert_int_equal(leak_verdict("", 8, GROWTH_ONE_TIME), VERDICT_ADVISORY);
    assert_int_equal(leak_verdict("baseline", 8, GROWTH_ONE_TIME), VERDICT_NEW);
    assert_int_equal(leak_verdict("", 8, GROWTH_GROWS), VERDICT_NEW);
}

static void a_known_leak_that_grows_is_new(void **state)
{
    (void)state;
    assert_int_equal(leak_verdict(LEAK "baseline", 100, GROWTH_ONE_TIME), VERDICT_KNOWN);
    assert_int_equal(leak_verdict(LEAK "baseline", 101, GROWTH_ONE_TIME), VERDICT_NEW);
    assert_int_equal(leak_verdict(LEAK, 8, GROWTH_GROWS), VERDICT_NEW);
}

#define PLACES "places ucx\n at setup 100\n at outer 1,000\n below api 100\n reason r\n"
#define DRIVERS "finding definite\n owner *\n driver yes\n advisory yes\n reason r\n"

/* The entries count as shipped ones. Members of `finding` that are left out get the usual values.
 */
static enum verdict one_time_verdict(const char *expected, struct finding finding)
{
    struct run run = sample_run();
    struct entries entries = {0};

    finding.kind = or_else(finding.kind, "definite");
    finding.owner = or_else(finding.owner, "ucx");
    finding.id = or_else(finding.id, "c_x");
    finding.frames = or_else(finding.frames, "elsewhere");
    finding.transport = sample_stack.transport;
    finding.growth_class = finding.growth_class ? finding.growth_class : GROWTH_ONE_TIME;
    finding.blocks = 1;
    finding.at_startup = !starts_with(finding.id, "exec/");
    PUSH(&run.findings, finding);
    expected_parse(&entries, "sample", expected, true);
    struct rules rules = rules_for(entries, &sample_stack);
    judge_stack(&run, run.stacks.items, &rules);
    const enum verdict verdict = run.findings.items->verdict;

    rules_free(&rules);
    run_free(&run);
    return verdict;
}

static void one_time_blocks_are_judged_by_place_and_kind(void **state)
{
    static const struct {
        const char *expected;
        struct finding finding;
        enum verdict verdict;
    } rows[] = {
        {PLACES, {.frames = "setup outer", .bytes = 100}, VERDICT_KNOWN},
        {PLACES, {.frames = "setup outer", .bytes = 101}, VERDICT_NEW},
        {PLACES, {.owner = "pmix", .frames = "setup"}, VERDICT_NEW},
        {PLACES, {.growth_class = GROWTH_GROWS, .frames = "setup"}, VERDICT_NEW},
        {PLACES "baseline", {.frames = "ucs_malloc setup"}, VERDICT_KNOWN},
        /* Callers count only where the names can differ from those that were measured. */
        {PLACES, {.frames = "inlined setup"}, VERDICT_KNOWN},
        {PLACES "baseline", {.frames = "inlined setup"}, VERDICT_NEW},
        {PLACES "baseline\n stripped yes", {.frames = "inner api"}, VERDICT_KNOWN},
        {PLACES, {.frames = "inner api"}, VERDICT_NEW},
        {PLACES, {.frames = "api", .stripped = true}, VERDICT_KNOWN},
        {PLACES "baseline", {.kind = "reachable"}, VERDICT_NEW},
        {PLACES, {.kind = "reachable", .bytes = 1000000}, VERDICT_ADVISORY},
        {"", {.kind = "possible", .bytes = 300}, VERDICT_ADVISORY},
        {"", {.kind = "possible", .bytes = 1000000}, VERDICT_NEW},
        {"", {.id = "c_dlopen", .bytes = 300}, VERDICT_ADVISORY},
        {"", {.id = "c_dlopen", .bytes = 1000000}, VERDICT_NEW},
        {"", {.id = "exec/a"}, VERDICT_ADVISORY},
        {"", {.call = "MPI_Init", .id = "exec/a"}, VERDICT_NEW},
        {DRIVERS, {.in_driver = false}, VERDICT_NEW},
        {DRIVERS "baseline", {.in_driver = true}, VERDICT_ADVISORY},
        {DRIVERS, {.growth_class = GROWTH_GROWS, .in_driver = true}, VERDICT_NEW},
    };

    (void)state;
    for (size_t i = 0; i < COUNT(rows); i++)
        if (one_time_verdict(rows[i].expected, rows[i].finding) != rows[i].verdict)
            fail_msg("row %zu should be %s", i, verdict_names[rows[i].verdict]);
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
        cmocka_unit_test(reachable_blocks_are_advisory_without_a_baseline),
        cmocka_unit_test(one_time_blocks_are_judged_by_place_and_kind),
        cmocka_unit_test(a_known_leak_that_grows_is_new),
    };

    return cmocka_run_group_tests(judge, NULL, NULL);
}
