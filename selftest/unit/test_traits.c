#include "common/vocabulary.h"
#include "selftest/unit/unit.h"

static void every_word_must_hold_and_any_choice_may(void **state)
{
    static const char traits[] = "call=accumulate op=maxloc type=int8 sync=lock sync=flush";

    (void)state;
    assert_true(rc_condition_holds("type=int8 op=min|maxloc", traits));
    assert_false(rc_condition_holds("type=int8 op=min|max", traits));
    assert_true(rc_condition_holds("op={min,max}loc type=*8", traits));
    assert_true(rc_condition_holds("sync=flush sync=lock", traits));
}

static void keys_match_whole(void **state)
{
    (void)state;
    assert_false(rc_condition_holds("type=int8", "target_type=int8 types=int8 op=type"));
    assert_true(rc_condition_holds("type=int8", "target_type=int16 type=int8"));
}

static void negation_needs_every_value_to_differ(void **state)
{
    (void)state;
    assert_false(rc_condition_holds("sync!=fence|flush", "sync=lock sync=flush"));
    assert_true(rc_condition_holds("sync!=fence", "sync=lock sync=flush"));
    assert_true(rc_condition_holds("op!=*", "call=put"));
    assert_false(rc_condition_holds("op=*", "call=put"));
}

static void ranges_take_in_their_bounds(void **state)
{
    (void)state;
    assert_false(rc_condition_holds("width=4..16", "width=3"));
    assert_true(rc_condition_holds("width=4..16", "width=4"));
    assert_true(rc_condition_holds("width=4..16", "width=16"));
    assert_false(rc_condition_holds("width=4..16", "width=17"));
    assert_true(rc_condition_holds("bytes=8k..", "bytes=8192"));
    assert_false(rc_condition_holds("bytes=8k..", "bytes=8191"));
    assert_true(rc_condition_holds("bytes=..1m", "bytes=1048576"));
    assert_false(rc_condition_holds("bytes=..1m", "bytes=many"));
}

static void each_part_needs_an_action_of_its_own(void **state)
{
    static const char traits[] = "call=put type=int8 + call=get type=float";

    (void)state;
    assert_false(rc_condition_holds("call=put type=float", traits));
    assert_false(rc_condition_holds("call=put + type=int8", traits));
    assert_int_equal(rc_condition_find("call=put + call=get", traits), 1);
    assert_int_equal(rc_condition_find("call=get + call=put", traits), 0);
    assert_int_equal(rc_condition_find("call=swap", traits), -1);
}

static void malformed_conditions_are_refused(void **state)
{
    static const char *const malformed[] = {
        "",       "op",     "op=",    "=max",    "op = max", "op=max|", "op=max,min",
        "a=1b=2", "a=8..4", "a=1..x", "op={max", "a=1 +",    "+ a=1",   "a=1 +b=2"};

    (void)state;
    assert_null(rc_condition_problem("op={min,max}|sum width=..8k + sync!=fence"));
    for (size_t i = 0; i < COUNT(malformed); i++)
        if (!rc_condition_problem(malformed[i]))
            fail_msg("\"%s\" was taken", malformed[i]);
}

static bool is_public(const char *text)
{
    struct rc_trait word;

    return rc_trait_next(&text, &word) && rc_trait_is_public(&word);
}

static void a_public_trait_has_a_registered_key_and_a_value_of_its_type(void **state)
{
    static const char *const others[] = {"amount=few", "op=ma",    "op=loc",      "width=wide",
                                         "width=",     "signed=1", "crosses=yes", "widt=4"};

    (void)state;
    assert_true(is_public("op=max width=x"));
    assert_true(is_public("width=4"));
    assert_true(is_public("signed=no"));
    assert_true(is_public("test=c_any"));
    for (size_t i = 0; i < COUNT(others); i++)
        if (is_public(others[i]))
            fail_msg("\"%s\" was taken", others[i]);
}

static bool crosses(const char *word, const char *nodes, const char *memory, const char *traits)
{
    struct stack stack = sample_stack;
    struct entries entries = {0};

    for (size_t i = 0; i < FLAVOUR_COUNT; i++)
        stack.carriers[i].facts = format("nodes=%s memory=%s", nodes, memory);
    expected_parse(&entries, "sample", format("bug b\n when %s\n outcome wrong\n reason r", word),
                   false);

    struct rules rules = rules_for(entries, &stack);
    const bool covered = rule_covers(rules.items, &(struct test_case){"c_t/a", .traits = traits});

    rules_free(&rules);
    return covered;
}

static void crossing_follows_from_the_case_and_the_stack(void **state)
{
    (void)state;
    assert_true(crosses("crosses=yes", "1", "shared", "target=peer flavour=create"));
    assert_false(crosses("crosses=yes", "1", "private", "target=self flavour=create"));
    assert_false(crosses("crosses=yes", "1", "shared", "target=peer flavour=allocate"));
    assert_true(crosses("crosses=yes", "1", "private", "target=peer flavour=allocate"));
    assert_true(crosses("crosses=yes", "many", "shared", "target=self flavour=allocate"));
    assert_false(crosses("crosses=yes", "many", "shared", "target=peer flavour=shared"));
    assert_true(crosses("crosses=always", "1", "private", "target=peer flavour=dynamic"));
    assert_false(crosses("crosses=always", "many", "private", "target=peer flavour=allocate"));
    assert_false(crosses("op=max crosses=yes width=8", "many", "shared", "op=max flavour=create"));
}

/* The cause that is named for wrong data in two cases, of which two others pass. */
static const char *cause_of(const char *const traits[4], const char *second_test)
{
    const char *const ids[] = {"c_a/1", format("%s/2", second_test), "c_a/3",
                               format("%s/4", second_test)};
    struct run run = sample_run();

    for (size_t i = 0; i < COUNT(ids); i++) {
        const struct observation seen =
            i < 2 ? observation_of(ids[i], PASS_NATIVE,
                                   (struct failure){OUTCOME_WRONG, .check = "target"})
                  : (struct observation){ids[i], sample_stack.transport, .outcome = OUTCOME_PASS};
        run_add_case(&run, &(struct test_case){ids[i], .traits = traits[i]});
        run_observe(&run, &seen);
    }
    judge_by(&run, "");
    const char *cause = diagnosis_of(run.results.items)->cause;
    run_free(&run);
    return cause;
}

static void a_private_axis_explains_failures_of_its_own_test_only(void **state)
{
    static const char *const private[] = {"amount=few", "amount=few", "amount=many", "amount=many"};
    static const char *const public[] = {"op=max", "op=max", "op=sum", "op=sum"};

    (void)state;
    assert_string_equal(cause_of(public, "c_b"), "op=max");
    assert_string_equal(cause_of(private, "c_b"), "test=c_a amount=few");
}

int run_trait_tests(void)
{
    const struct CMUnitTest trait_tests[] = {
        cmocka_unit_test(every_word_must_hold_and_any_choice_may),
        cmocka_unit_test(keys_match_whole),
        cmocka_unit_test(negation_needs_every_value_to_differ),
        cmocka_unit_test(ranges_take_in_their_bounds),
        cmocka_unit_test(each_part_needs_an_action_of_its_own),
        cmocka_unit_test(malformed_conditions_are_refused),
        cmocka_unit_test(a_public_trait_has_a_registered_key_and_a_value_of_its_type),
        cmocka_unit_test(crossing_follows_from_the_case_and_the_stack),
        cmocka_unit_test(a_private_axis_explains_failures_of_its_own_test_only),
    };

    return cmocka_run_group_tests(trait_tests, NULL, NULL);
}
