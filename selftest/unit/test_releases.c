/* On which releases a shipped bug holds. */
#include "harness/judge/releases.h"
#include "selftest/unit/unit.h"

static enum presence presence(const char *lines, bool shipped, const char *version)
{
    struct entries entries = {0};

    expected_parse(&entries, "test",
                   format("bug b\nwhen call=put\noutcome wrong\nreason r\n%s", lines), shipped);
    const enum presence found = entry_presence(entries.items, version);
    entries_free(&entries);
    return found;
}

static void a_bug_stays_until_it_is_known_to_be_fixed(void **state)
{
    static const char one_series[] = "versions 4.0.1 4.1.4\nfixed 4.1.6";
    static const char two_series[] = "versions 4.1.4 5.0.0\nfixed 4.1.6 5.0.3";
    static const struct {
        const char *lines;
        const char *version;
        enum presence presence;
    } rows[] = {
        {one_series, "3.1.0", PRESENCE_NONE},
        {one_series, "4.0.1", PRESENCE_SEEN},
        {one_series, "4.0.5", PRESENCE_PRESUMED},
        {one_series, "4.1.5", PRESENCE_PRESUMED},
        {one_series, "4.1.6rc2", PRESENCE_NONE},
        {"versions 5.0.2\nfixed 5.1.0a1", "5.1.0a1", PRESENCE_NONE},
        {"versions 5.0.2\nfixed 5.1.0", "5.1.0a1", PRESENCE_NONE},
        {"versions 5.0.2\nfixed 5.1", "5.1.0a1", PRESENCE_NONE},
        {"versions 5.0.2\nfixed 5.1.0rc2", "5.1.0a1", PRESENCE_PRESUMED},
        {"versions 5.0.2\nfixed 5.1.0rc2", "5.1.0", PRESENCE_NONE},
        {"versions 5.0.2\nfixed 5.1.1", "5.1.0a1", PRESENCE_PRESUMED},
        {one_series, "4.1.6", PRESENCE_NONE},
        {one_series, "5.0.11", PRESENCE_NONE},
        {two_series, "4.1.8", PRESENCE_NONE},
        {two_series, "5.0.2", PRESENCE_PRESUMED},
        {two_series, "5.0.10", PRESENCE_NONE},
        {"versions 5.0.11", "5.0.8", PRESENCE_NONE},
        {"versions 5.0.11", "5.0.11rc1", PRESENCE_PRESUMED},
        {"versions 4.0.1..\nfixed 5.0.0", "5.0.11", PRESENCE_NONE},
        {"versions 5.0.11", "6.0.0a1", PRESENCE_PRESUMED},
    };

    (void)state;
    for (size_t i = 0; i < COUNT(rows); i++)
        if (presence(rows[i].lines, true, rows[i].version) != rows[i].presence)
            fail_msg("%s, with %s", rows[i].version, rows[i].lines);
}

static void a_sites_entry_is_never_presumed(void **state)
{
    (void)state;
    assert_int_equal(presence("versions 4.1.4", false, "4.1.5"), PRESENCE_NONE);
}

static void a_fix_on_a_development_branch_is_in_no_release(void **state)
{
    struct entries entries = {0};
    static const char bug[] = "bug b\nwhen call=put\noutcome wrong\nreason r\nversions 5.0.2\n";

    (void)state;
    expected_parse(&entries, "test", format("%sfixed 5.1.0a1\n\n%sfixed 5.1.0", bug, bug), true);
    assert_true(entry_outlasts_releases(&entries.items[0]));
    assert_false(entry_outlasts_releases(&entries.items[1]));
    entries_free(&entries);
}

static bool is_inherited(const char *lines, const char *library)
{
    struct stack stack = sample_stack;
    struct entries entries = {0};

    expected_parse(&entries, "test",
                   format("bug b\nwhen call=put\noutcome wrong\nreason r\n%s", lines), true);
    entries.items->inherited = true;
    stack.library = library;
    struct rules rules = rules_for(entries, &stack);
    const bool presumed = rules.items->presumed;
    rules_free(&rules);
    return presumed;
}

static void a_derivative_has_all_bugs_but_those_fixed_in_its_base(void **state)
{
    static const char on_4_3[] = "MVAPICH Version: 4.1";

    (void)state;
    assert_false(is_inherited("versions 4.0.2 4.1.2\nfixed 4.2.1", on_4_3));
    assert_true(is_inherited("versions 4.0.2\nfixed 5.0.0", on_4_3));
    assert_true(is_inherited("versions 4.0.2 5.0.2\nfixed 4.2.1", on_4_3));
    assert_true(is_inherited("versions 4.0.2\nfixed 4.2.1", "Intel(R) MPI Library 2021.17"));
}

static void a_presumed_bug_must_match_its_symptom_and_need_not_show(void **state)
{
    static const struct {
        enum outcome outcome;
        enum verdict verdict;
    } rows[] = {
        {OUTCOME_WRONG, VERDICT_KNOWN}, {OUTCOME_CRASH, VERDICT_NEW}, {OUTCOME_PASS, VERDICT_OK}};

    (void)state;
    for (size_t i = 0; i < COUNT(rows); i++) {
        struct run run = sample_run();
        struct entries entries = {0};

        expected_parse(&entries, "test",
                       "bug b\nwhen call=put\noutcome wrong\nversions 4.3\nreason r", true);
        struct rules rules = rules_for(entries, run.stacks.items);
        run_add_case(&run, &(struct test_case){"c_t/a", "call=put", .planned = true});
        observe(&run, "c_t/a", PASS_NATIVE, (struct failure){rows[i].outcome, .check = "target"});
        judge_stack(&run, run.stacks.items, &rules);
        assert_int_equal(run.results.items->verdict, rows[i].verdict);
        const struct explanation *why = &diagnosis_of(run.results.items)->why;
        assert_int_equal(why->presumed && equal(why->name, "b"), rows[i].verdict != VERDICT_OK);
        assert_int_equal(why->note != NULL, rows[i].verdict == VERDICT_NEW);
        rules_free(&rules);
        run_free(&run);
    }
}

int run_release_tests(void)
{
    const struct CMUnitTest releases[] = {
        cmocka_unit_test(a_bug_stays_until_it_is_known_to_be_fixed),
        cmocka_unit_test(a_sites_entry_is_never_presumed),
        cmocka_unit_test(a_fix_on_a_development_branch_is_in_no_release),
        cmocka_unit_test(a_derivative_has_all_bugs_but_those_fixed_in_its_base),
        cmocka_unit_test(a_presumed_bug_must_match_its_symptom_and_need_not_show),
    };

    return cmocka_run_group_tests(releases, NULL, NULL);
}
