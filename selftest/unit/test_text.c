#include "common/pattern.h"
#include "harness/base/ranges.h"
#include "harness/launch/hosts.h"
#include "selftest/unit/unit.h"

#include <stdlib.h>
#include <string.h>

static void star_crosses_slashes_and_braces_take_whole_words(void **state)
{
    (void)state;
    assert_true(rc_pattern_matches("c_put/*/int8", "c_put/create/lock/int8"));
    assert_false(rc_pattern_matches("c_put/*/int8", "c_put/create/lock/uint8"));
    assert_true(rc_pattern_matches("c_{,r}get/*", "c_rget/create"));
    assert_false(rc_pattern_matches("c_{put,get}", "c_pu"));
    assert_true(rc_pattern_selects("c_get", "c_get/create"));
    assert_false(rc_pattern_selects("c_get", "c_get_accumulate/create"));
}

static void ranges_compare_numbers_not_text(void **state)
{
    const struct strings ranges = split("4.1..4.10 5.0.2", " ");

    (void)state;
    assert_true(ranges_include(&ranges, "4.9.3"));
    assert_true(ranges_include(&ranges, "4.10.7"));
    assert_false(ranges_include(&ranges, "4.11"));
    assert_false(ranges_include(&ranges, "5.0.20"));
    free(ranges.items);
}

static void any_word_survives_quoting_for_a_shell(void **state)
{
    static const char alphabet[] = "a '\"\\$`*\t\n;";
    uint64_t seed = 1;

    (void)state;
    for (int round = 0; round < 2000; round++) {
        struct strings words = {0};
        char word[8] = "";

        for (size_t i = draw(&seed, sizeof word); i-- > 0;)
            word[i] = alphabet[draw(&seed, strlen(alphabet))];
        assert_true(shell_split(shell_quote(word), &words));
        assert_int_equal(words.count, 1);
        assert_string_equal(words.items[0], word);
        free(words.items);
    }
}

static void only_valid_text_is_printable(void **state)
{
    (void)state;
    assert_string_equal(printable("caf\xc3\xa9\n"), "caf\xc3\xa9\n");
    assert_string_equal(printable("\033[1m\xc0\x80\xed\xa0\x80"),
                        "\\x1b[1m\\xc0\\x80\\xed\\xa0\\x80");
}

static void ranks_are_dealt_out_over_all_hosts(void **state)
{
    const struct hosts hosts = hosts_from_list("a:4,b,a");

    (void)state;
    assert_string_equal(hosts_argument(&hosts, 2, true), "a:1,b:1");
    assert_string_equal(hosts_argument(&hosts, 4, true), "a:3,b:1");
    free(hosts.items);
}

int run_text_tests(void)
{
    const struct CMUnitTest text[] = {
        cmocka_unit_test(star_crosses_slashes_and_braces_take_whole_words),
        cmocka_unit_test(ranges_compare_numbers_not_text),
        cmocka_unit_test(any_word_survives_quoting_for_a_shell),
        cmocka_unit_test(only_valid_text_is_printable),
        cmocka_unit_test(ranks_are_dealt_out_over_all_hosts),
    };

    return cmocka_run_group_tests(text, NULL, NULL);
}
