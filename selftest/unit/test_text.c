#include "common/pattern.h"
#include "harness/base/ranges.h"
#include "harness/base/spelling.h"
#include "harness/commands/mpi_names.h"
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

static void only_a_near_word_is_suggested(void **state)
{
    struct strings choices = split("sm tcp ucx c_flush_targets c_flush c_fetch_and_op", " ");

    (void)state;
    assert_string_equal(nearest_word("c_flsh", &choices), "c_flush");
    assert_string_equal(nearest_word("TPC", &choices), "tcp");
    assert_string_equal(nearest_word("fetch", &choices), "c_fetch_and_op");
    assert_null(nearest_word("ib", &choices));
    assert_null(nearest_word("c_frob", &choices));
    assert_null(nearest_word("", &choices));
    free(choices.items);
}

static void names_of_mpi_become_traits(void **state)
{
    static const char *const rows[][2] = {
        {"call=MPI_Put type=MPI_INT", "call=put type=int"},
        {"call=MPI_Rget_accumulate_c|MPI_R*", "call=rget_accumulate_c|r*"},
        {"datatype!=MPI_UINT64_T|int8_t|MPI_UNSIGNED|MPI_C_BOOL", "type!=uint64|int8|uint|bool"},
        {"type=MPI_DOUBLE_COMPLEX|MPI_C_DOUBLE_COMPLEX|double_complex",
         "type=f_double_complex|double_complex|double_complex"},
        {"type=MPI_INTEGER|MPI_CHAR|MPI_COUNT", "type=f_integer|char|count"},
        {"flavor=MPI_Win_allocate_shared|MPI_WIN_FLAVOR_CREATE", "flavour=shared|create"},
        {"sync=MPI_Win_lock_all|MPI_Win_post assert=MPI_MODE_NOCHECK",
         "sync=lock_all|pscw assert=nocheck"},
        {"op=MPI_SUM,MPI_NO_OP,call=get, width=4..8", "op=sum|no_op call=get width=4..8"},
        {"op={b,l}xor + test=c_put derived!=*", "op={b,l}xor + test=c_put derived!=*"},
        {"type=MPI_FROB op= call=put|", "type=mpi_frob op= call=put|"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT(rows); i++)
        assert_string_equal(condition_in_traits(rows[i][0]), rows[i][1]);
}

int run_text_tests(void)
{
    const struct CMUnitTest text[] = {
        cmocka_unit_test(star_crosses_slashes_and_braces_take_whole_words),
        cmocka_unit_test(ranges_compare_numbers_not_text),
        cmocka_unit_test(any_word_survives_quoting_for_a_shell),
        cmocka_unit_test(only_valid_text_is_printable),
        cmocka_unit_test(only_a_near_word_is_suggested),
        cmocka_unit_test(names_of_mpi_become_traits),
        cmocka_unit_test(ranks_are_dealt_out_over_all_hosts),
    };

    return cmocka_run_group_tests(text, NULL, NULL);
}
