#include "common/traits.h"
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

int run_trait_tests(void)
{
    const struct CMUnitTest trait_tests[] = {
        cmocka_unit_test(every_word_must_hold_and_any_choice_may),
        cmocka_unit_test(keys_match_whole),
        cmocka_unit_test(negation_needs_every_value_to_differ),
        cmocka_unit_test(ranges_take_in_their_bounds),
        cmocka_unit_test(each_part_needs_an_action_of_its_own),
        cmocka_unit_test(malformed_conditions_are_refused),
    };

    return cmocka_run_group_tests(trait_tests, NULL, NULL);
}
