/* What a baseline makes of a run, and what becomes of presumed bugs that do not show. */
#include "harness/judge/accept.h"
#include "harness/judge/baseline.h"
#include "selftest/unit/unit.h"

static const char id[] = "c_t/a";
static const char presumed[] =
    "bug b\nwhen call=put\noutcome wrong crash\nversions 4.3\nreason r\n";
static const char known[] = "bug b\nwhen call=put\noutcome wrong crash\nreason r\n";
static const char race[] = "bug b\nwhen call=put\noutcome wrong\nintermittent yes\nreason r\n";
static const char known_leak[] = "bug l\nkind definite reachable\nowner mpich\nbytes 9000\nper "
                                 "case\nnature grows\nversions 4.3\nreason r\n";

static const struct failure pass = {.outcome = OUTCOME_PASS};
static const struct failure skipped = {.outcome = OUTCOME_SKIP};
static const struct failure not_run = {.outcome = OUTCOME_NOT_RUN};
static const struct failure wrong = {OUTCOME_WRONG, .check = "target"};
static const struct failure wrong_result = {OUTCOME_WRONG, .check = "result"};
static const struct failure crash = {OUTCOME_CRASH, .signal = "SIGSEGV"};

static struct entries entries_of(const char *shipped, const char *site)
{
    struct entries entries = {0};

    expected_parse(&entries, "site", site, false);
    expected_parse(&entries, "shipped", shipped, true);
    return entries;
}

static void judge_with(struct run *run, const char *shipped, const char *site)
{
    struct rules rules = rules_for(entries_of(shipped, site), run->stacks.items);

    run_drop_results(run);
    judge_stack(run, run->stacks.items, &rules);
    rules_free(&rules);
}

static struct run run_of(struct failure failure)
{
    struct run run = sample_run();

    run_add_case(&run, &(struct test_case){id, .traits = "call=put"});
    observe(&run, id, PASS_NATIVE, failure);
    return run;
}

static const char *label_of(const struct run *run)
{
    return verdict_label(run->results.items->verdict, &diagnosis_of(run->results.items)->why);
}

/* Returns the label of the first result, and frees both runs. */
static const char *compare(struct run *before, struct run *now, const char *shipped)
{
    before->stacks.items->version = "5.0.1";
    judge_with(before, shipped, "");
    judge_with(now, shipped, "");
    baseline_judge(now, before);
    const char *label = label_of(now);
    assert_int_equal(run_status(now) == STATUS_NEW_FAILURE, equal(label, "new"));

    /* diff may be given a run that had this baseline already. */
    baseline_judge(now, before);
    assert_string_equal(label_of(now), label);
    run_free(before);
    run_free(now);
    return label;
}

static void only_what_got_worse_is_new(void **state)
{
    const struct {
        const char *shipped;
        struct failure before;
        struct failure now;
        const char *label;
    } rows[] = {
        {presumed, pass, wrong, "new"},
        {known, pass, wrong, "new"},
        {presumed, wrong, wrong, "known"},
        {presumed, wrong, crash, "known"},
        {presumed, not_run, wrong, "known"},
        {race, pass, wrong, "flaky"},
        {"", wrong, wrong, "old"},
        {"", wrong, wrong_result, "new"},
        {"", wrong, crash, "new"},
        {"", not_run, wrong, "new"},
        {"", wrong, pass, "ok"},
        {"", pass, skipped, "new"},
        {"", skipped, skipped, "ok"},
        {"", {OUTCOME_LEAK, .bytes = 100}, {OUTCOME_LEAK, .bytes = 110}, "old"},
        {"", {OUTCOME_LEAK, .bytes = 100}, {OUTCOME_LEAK, .bytes = 200}, "new"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT(rows); i++) {
        struct run before = run_of(rows[i].before);
        struct run now = run_of(rows[i].now);
        const char *label = compare(&before, &now, rows[i].shipped);
        if (!equal(label, rows[i].label))
            fail_msg("row %zu is %s", i, label);
    }
}

static void an_old_failure_hides_no_other_in_its_case(void **state)
{
    struct run before = run_of(crash);
    struct run now = run_of(crash);

    (void)state;
    observe(&now, id, PASS_NATIVE, wrong);
    assert_string_equal(compare(&before, &now, ""), "new");
}

static void what_the_baseline_did_not_try_is_no_regression(void **state)
{
    struct run before = run_of(pass);
    struct run now = run_of(pass);

    (void)state;
    observe(&now, id, PASS_VALGRIND, wrong);
    assert_string_equal(compare(&before, &now, presumed), "known");

    before = run_of(pass);
    now = run_of(skipped);
    now.observations.items->omitted = true;
    assert_string_equal(compare(&before, &now, ""), "ok");

    before = run_of(pass);
    now = run_of(skipped);
    now.observations.items->by_chance = true;
    assert_string_equal(compare(&before, &now, ""), "ok");
}

static void a_transport_that_is_gone_is_new(void **state)
{
    struct run before = run_of(pass);
    struct run now = sample_run();

    (void)state;
    now.stacks.items->state = STACK_ABSENT;
    judge_with(&before, "", "");
    assert_int_equal(run_status(&now), STATUS_ABSENT);
    baseline_judge(&now, &before);
    assert_int_equal(run_status(&now), STATUS_NEW_FAILURE);
    run_free(&before);
    run_free(&now);
}

static void a_sites_entry_holds_unless_the_baseline_had_it_as_fixed(void **state)
{
    (void)state;
    for (int had_it = 0; had_it <= 1; had_it++) {
        struct run before = run_of(pass);
        struct run now = run_of(wrong);

        judge_with(&before, "", had_it ? known : "");
        judge_with(&now, "", known);
        baseline_judge(&now, &before);
        assert_string_equal(label_of(&now), had_it ? "new" : "known");
        run_free(&before);
        run_free(&now);
    }
}

struct leak {
    const char *frames; /* NULL for none */
    uint64_t bytes;
    uint64_t ranks;
};

static struct run run_leaking(const struct leak leaks[2], bool at_startup)
{
    struct run run = run_of(pass);

    observe(&run, id, PASS_VALGRIND, pass);
    for (const struct leak *leak = leaks; leak < leaks + 2 && leak->frames; leak++)
        PUSH(&run.findings,
             (struct finding){"definite", "mpich",
                              .growth_class = at_startup ? GROWTH_ONE_TIME : GROWTH_GROWS,
                              .frames = leak->frames, .id = id, .transport = sample_stack.transport,
                              .bytes = leak->bytes, .blocks = 1, .ranks = leak->ranks,
                              .at_startup = at_startup});
    return run;
}

static void a_leak_is_new_if_it_was_absent_or_smaller(void **state)
{
    static const struct {
        const char *shipped;
        bool at_startup;
        struct leak before[2];
        struct leak now[2];
        const char *label;
    } rows[] = {
        {known_leak, false, {{0}}, {{"f", 80, 2}}, "new"},
        {known_leak, false, {{"f", 80, 2}}, {{"f", 8, 2}, {"g", 160, 2}}, "known"},
        {known_leak, false, {{"f", 80, 2}}, {{"f", 9999, 2}}, "new"},
        {"", false, {{"f", 80, 2}}, {{"f", 80, 2}}, "old"},
        {"", false, {{"f", 80, 2}, {"g", 8, 2}}, {{"f", 8, 2}, {"g", 80, 2}}, "old"},
        {"", false, {{"f", 80, 2}}, {{"f", 160, 2}}, "new"},
        {"", false, {{"f", 80, 2}}, {{"g", 80, 2}}, "new"},
        {"", true, {{0}}, {{"f", 24, 2}}, "new"},
        {"", true, {{"f", 24, 2}}, {{"f", 24, 2}}, "old"},
        {known_leak, true, {{"f", 5000, 2}}, {{"f", 5000, 2}, {"g", 24, 2}}, "new"},
        {known_leak, true, {{"f", 5000, 2}}, {{"f", 6000, 2}}, "known"},
        {known_leak, true, {{"f", 4000, 2}}, {{"f", 4000, 1}, {"g", 4000, 1}}, "known"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT(rows); i++) {
        struct run before = run_leaking(rows[i].before, rows[i].at_startup);
        struct run now = run_leaking(rows[i].now, rows[i].at_startup);
        const char *label = compare(&before, &now, rows[i].shipped);
        if (!equal(label, rows[i].label))
            fail_msg("row %zu is %s", i, label);
    }
}

static const char *accept_with(struct acceptance acceptance, struct run *run, const char *shipped,
                               const char *site)
{
    run_drop_results(run);
    return accept_stack(&acceptance, run, run->stacks.items, entries_of(shipped, site));
}

static void only_presumed_bugs_that_could_have_shown_are_named(void **state)
{
    const struct {
        const char *shipped;
        struct failure failure;
        const char *names;
    } rows[] = {
        {presumed, pass, "b"},
        {presumed, wrong, NULL},
        {presumed, skipped, NULL},
        {known, pass, NULL},
        {format("%sintermittent yes", presumed), pass, NULL},
        {known_leak, pass, NULL},
    };

    (void)state;
    for (size_t i = 0; i < COUNT(rows); i++) {
        struct run run = run_of(rows[i].failure);
        judge_with(&run, rows[i].shipped, "");
        if (!equal(run.stacks.items->presumed_not_shown, rows[i].names))
            fail_msg("row %zu", i);
        run_free(&run);
    }
}

static void a_bug_that_was_accepted_as_fixed_is_new_when_it_returns(void **state)
{
    struct run fixed = run_of(pass);
    struct run back = run_of(wrong);
    const char *site = accept_with((struct acceptance){0}, &fixed, presumed, "");

    (void)state;
    assert_string_equal(accept_with((struct acceptance){0}, &fixed, presumed, site), "");
    back.stacks.items->version = "5.1.0a1";
    judge_with(&back, presumed, site);
    assert_string_equal(label_of(&back), "new");
    assert_non_null(regex_first("fixed here", diagnosis_of(back.results.items)->why.note));
    back.stacks.items->version = "5.0.1";
    judge_with(&back, presumed, site);
    assert_string_equal(label_of(&back), "known");
    run_free(&fixed);
    run_free(&back);
}

static void accepted_leaks_outlive_a_change_of_version(void **state)
{
    struct run before = run_leaking((struct leak[2]){{"f", 24, 2}}, true);
    struct run now = run_leaking((struct leak[2]){{"f", 24, 2}, {"g", 8, 2}}, true);

    (void)state;
    before.cases.items->each.at_startup = true;
    const char *site = accept_with((struct acceptance){.only_leaks = true}, &before, "", "");
    now.stacks.items->version = "5.1.0a1";
    judge_with(&now, "", site);
    FOR_EACH (finding, &now.findings)
        assert_int_equal(finding->verdict,
                         equal(finding->frames, "f") ? VERDICT_KNOWN : VERDICT_NEW);
    run_free(&before);
    run_free(&now);
}

int run_baseline_tests(void)
{
    const struct CMUnitTest baseline[] = {
        cmocka_unit_test(only_what_got_worse_is_new),
        cmocka_unit_test(an_old_failure_hides_no_other_in_its_case),
        cmocka_unit_test(what_the_baseline_did_not_try_is_no_regression),
        cmocka_unit_test(a_transport_that_is_gone_is_new),
        cmocka_unit_test(a_sites_entry_holds_unless_the_baseline_had_it_as_fixed),
        cmocka_unit_test(a_leak_is_new_if_it_was_absent_or_smaller),
        cmocka_unit_test(only_presumed_bugs_that_could_have_shown_are_named),
        cmocka_unit_test(a_bug_that_was_accepted_as_fixed_is_new_when_it_returns),
        cmocka_unit_test(accepted_leaks_outlive_a_change_of_version),
    };

    return cmocka_run_group_tests(baseline, NULL, NULL);
}
