/* Entries that describe a bug by its trigger. */
#include "selftest/unit/unit.h"

#define BUG "bug b\n outcome wrong\n reason r\n"
#define LEAK "bug b\n kind definite\n owner ucx\n bytes 10\n reason r\n"

static bool covers(const char *expected, enum flavour flavour, const char *traits)
{
    return failure_verdict(expected, (struct test_case){"c_acc/x", traits, .flavour = flavour},
                           (struct failure){OUTCOME_WRONG, .check = "target"}) == VERDICT_KNOWN;
}

static void any_when_line_triggers_a_bug(void **state)
{
    static const char bug[] = BUG "when op=max width=8\n when op=bxor";

    (void)state;
    assert_true(covers(bug, FLAVOUR_CREATE, "op=max width=8"));
    assert_true(covers(bug, FLAVOUR_CREATE, "op=bxor width=4"));
    assert_false(covers(bug, FLAVOUR_CREATE, "op=max width=4"));
    assert_false(covers(bug, FLAVOUR_CREATE, NULL));
    assert_true(covers(BUG "when call=put + call=put", FLAVOUR_CREATE, "call=put + call=put"));
    assert_false(covers(BUG "when call=put + call=put", FLAVOUR_CREATE, "call=put"));
}

static void in_and_except_narrow_a_trigger(void **state)
{
    (void)state;
    assert_true(covers(BUG "when op=max\n in c_acc/*", FLAVOUR_CREATE, "op=max"));
    assert_false(covers(BUG "when op=max\n in c_acc/*", FLAVOUR_CREATE, "op=min"));
    assert_false(covers(BUG "when op=max\n in c_put/*", FLAVOUR_CREATE, "op=max"));
    assert_true(covers(BUG "when op=max\n except */y", FLAVOUR_CREATE, "op=max"));
    assert_false(covers(BUG "when op=max\n except */x", FLAVOUR_CREATE, "op=max"));
}

static void words_about_the_stack_follow_the_window(void **state)
{
    (void)state;
    assert_true(covers(BUG "when op=max osc=rdma", FLAVOUR_CREATE, "op=max flavour=create"));
    assert_false(covers(BUG "when op=max osc=rdma", FLAVOUR_ALLOCATE, "op=max flavour=allocate"));
    assert_true(covers(BUG "when op=max osc=sm", FLAVOUR_ALLOCATE, "op=max flavour=allocate"));
    assert_true(covers(BUG "when op=max np=2", FLAVOUR_CREATE, "op=max"));
    assert_false(covers(BUG "when op=max np=3..", FLAVOUR_CREATE, "op=max"));
}

static void stack_without_created_windows_keeps_its_other_facts(void **state)
{
    struct stack stack = sample_stack;
    struct entries entries = {0};

    (void)state;
    stack.carriers[FLAVOUR_CREATE].facts = "btl=vader";
    expected_parse(&entries, "bugs", BUG "when op=max osc=sm", true);

    struct rules rules = rules_for(entries, &stack);

    assert_int_equal(rules.count, 1);
    assert_true(rule_covers(rules.items, &(struct test_case){"c_acc/x", "op=max flavour=allocate",
                                                             .flavour = FLAVOUR_ALLOCATE}));
    assert_false(rule_covers(rules.items, &(struct test_case){"c_acc/x", "op=max flavour=create",
                                                              .flavour = FLAVOUR_CREATE}));
    rules_free(&rules);
}

static bool survives(const char *cancel, bool shipped)
{
    struct entries entries = {0};
    bool covered = false;

    expected_parse(&entries, "bugs",
                   "bug wide-max\n was old-name\n when op=max\n outcome wrong\n reason r", shipped);
    expected_parse(&entries, "mine", cancel, false);
    entries_apply_cancels(&entries);

    struct rules rules = rules_for(entries, &sample_stack);

    FOR_EACH (rule, &rules)
        covered =
            covered || rule_covers(rule, &(struct test_case){.id = "c_acc/x", .traits = "op=max"});
    rules_free(&rules);
    return covered;
}

static void cancel_takes_a_name_a_former_name_or_cases(void **state)
{
    (void)state;
    assert_false(survives("cancel wide-max", true));
    assert_false(survives("cancel wide_*", true));
    assert_false(survives("cancel old-name", true));
    assert_false(survives("cancel c_acc/*", true));
    assert_true(survives("cancel wide c_put/*", true));
}

static void cancel_spares_the_users_own_entries(void **state)
{
    (void)state;
    assert_true(survives("cancel wide-max c_acc/*", false));
}

static struct finding leak_of(uint64_t bytes)
{
    return (struct finding){
        "definite",     "ucx",       .growth_class = GROWTH_GROWS,
        .frames = "f",  .id = "c_x", .transport = sample_stack.transport,
        .bytes = bytes, .blocks = 1, .usage = {.calls = 7, .windows = 2, .attachments = 3}};
}

static void a_bound_holds_for_each_unit(void **state)
{
    static const struct {
        const char *expected;
        uint64_t units;
    } rows[] = {{LEAK, 7},
                {LEAK "per call", 7},
                {LEAK "per piece", 35},
                {LEAK "per page", 21},
                {LEAK "per window", 2},
                {LEAK "per attachment", 3},
                {LEAK "per case\n nature grows", 1}};
    static const char traits[] = "pieces=5 bytes=8193";

    (void)state;
    for (size_t i = 0; i < COUNT(rows); i++) {
        assert_int_equal(finding_verdict(rows[i].expected, traits, leak_of(10 * rows[i].units)),
                         VERDICT_KNOWN);
        assert_int_equal(finding_verdict(rows[i].expected, traits, leak_of(11 * rows[i].units)),
                         VERDICT_NEW);
    }
}

static void a_leak_is_known_only_where_it_is_triggered(void **state)
{
    (void)state;
    assert_int_equal(finding_verdict(LEAK "when call=put", "call=put", leak_of(7)), VERDICT_KNOWN);
    assert_int_equal(finding_verdict(LEAK "when call=put", "call=get", leak_of(7)), VERDICT_NEW);
}

static void the_leaks_of_a_case_share_one_bound(void **state)
{
    struct run run = sample_run();

    (void)state;
    observe(&run, "c_x", PASS_VALGRIND, (struct failure){.outcome = OUTCOME_PASS});
    PUSH(&run.findings, leak_of(42));
    judge_by(&run, LEAK);
    assert_int_equal(run_status(&run), STATUS_OK);
    PUSH(&run.findings, leak_of(42));
    LAST(&run.findings)->frames = "g";
    judge_by(&run, LEAK);
    assert_int_equal(run_status(&run), STATUS_NEW_FAILURE);
    run_free(&run);
}

int run_bug_tests(void)
{
    const struct CMUnitTest bug_tests[] = {
        cmocka_unit_test(any_when_line_triggers_a_bug),
        cmocka_unit_test(in_and_except_narrow_a_trigger),
        cmocka_unit_test(words_about_the_stack_follow_the_window),
        cmocka_unit_test(stack_without_created_windows_keeps_its_other_facts),
        cmocka_unit_test(cancel_takes_a_name_a_former_name_or_cases),
        cmocka_unit_test(cancel_spares_the_users_own_entries),
        cmocka_unit_test(a_bound_holds_for_each_unit),
        cmocka_unit_test(a_leak_is_known_only_where_it_is_triggered),
        cmocka_unit_test(the_leaks_of_a_case_share_one_bound),
    };

    return cmocka_run_group_tests(bug_tests, NULL, NULL);
}
