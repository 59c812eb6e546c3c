/* Tests the parts of support/ that need no MPI, the reference model against worked examples. */
#include "common/vocabulary.h"
#include "support/program/generate.h"
#include "support/program/outcomes.h"
#include "support/program/traits.h"
#include "support/runner/covering.h"
#include "support/runtime/number_map.h"
#include "support/runtime/record.h"
#include "support/runtime/watchdog.h"
#include "support/test.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

static struct rc_value apply(enum rc_op_index op, const char *type, const void *old,
                             const void *operand)
{
    const struct rc_value a = rc_value_load(rc_type_named(type), old);
    const struct rc_value b = rc_value_load(rc_type_named(type), operand);

    return rc_op_apply(&rc_ops[op], rc_type_named(type), &a, &b);
}

static void integer_operators_follow_c(void **state)
{
    (void)state;
    assert_int_equal(apply(RC_BXOR, "int64", &(int64_t){0x60}, &(int64_t){3}).fields[0].bits, 0x63);
    assert_int_equal(apply(RC_LAND, "int32", &(int32_t){0x60}, &(int32_t){3}).fields[0].bits, 1);
    assert_int_equal(apply(RC_LXOR, "int32", &(int32_t){2}, &(int32_t){4}).fields[0].bits, 0);
    assert_int_equal(apply(RC_MAX, "uint8", &(uint8_t){0xf0}, &(uint8_t){3}).fields[0].bits, 0xf0);
    assert_int_equal(apply(RC_MAX, "int8", &(int8_t){-16}, &(int8_t){3}).fields[0].bits, 3);
}

static void pairs_and_complex_numbers_use_both_fields(void **state)
{
    const struct rc_value product =
        apply(RC_PROD, "double_complex", (double[]){1, 2}, (double[]){3, 4});

    (void)state;
    assert_true(product.fields[0].real == -5 && product.fields[1].real == 10);
    assert_int_equal(apply(RC_MAXLOC, "2int", (int[]){5, 9}, (int[]){5, 2}).fields[1].bits, 2);
    assert_int_equal(apply(RC_MINLOC, "2int", (int[]){4, 9}, (int[]){5, 2}).fields[1].bits, 9);
}

static void signed_results_never_overflow(void **state)
{
    const struct rc_type *type = rc_type_named("int8");
    struct rc_value old;
    struct rc_value operand;

    (void)state;
    for (size_t i = 0; i < 2000; i++) {
        const struct rc_op *op = &rc_ops[i % 2 ? RC_SUM : RC_PROD];

        rc_value_pair(op, type, i, i / 2 % 30, &old, &operand);
        assert_in_range(rc_op_apply(op, type, &old, &operand).fields[0].bits + 128, 0, 255);
    }
}

static void no_layout_puts_two_elements_in_one_place(void **state)
{
    enum { COUNT = 60, REACH = 1000 };

    (void)state;
    for (size_t layout = 1; layout < RC_LAYOUT_COUNT; layout++) {
        int uses[2 * REACH] = {0};

        for (ptrdiff_t i = 0; i < COUNT; i++)
            assert_int_equal(++uses[REACH + rc_layouts[layout].recipe->place(i, COUNT)], 1);
    }
}

static void a_program_survives_printing(void **state)
{
    char text[FZ_MAX_TEXT];
    struct fz_program parsed;

    (void)state;
    for (uint64_t number = 0; number < 1000; number++) {
        const struct fz_program program = fz_generate(number);

        fz_print(&program, text);
        assert_null(fz_parse(text, &parsed));
        assert_memory_equal(&parsed, &program, sizeof program);
    }
}

static unsigned outcome_count(const char *second_step)
{
    char text[200];
    struct fz_program program;

    snprintf(text, sizeof text,
             "ranks=2 window epoch mode=lock_all region count=11 step call=accumulate op=replace "
             "step call=accumulate op=replace %s",
             second_step);
    assert_null(fz_parse(text, &program));

    struct fz_outcomes *outcomes = fz_outcomes_of(&program);
    const unsigned count = outcomes->stored.count;

    free(outcomes);
    return count;
}

static void only_different_origins_may_come_in_either_order(void **state)
{
    (void)state;
    assert_int_equal(outcome_count("rank=0"), 1);
    assert_int_equal(outcome_count("rank=1"), 2);
}

enum { SIDE = 5, POINTS = SIDE * SIDE * SIDE * SIDE };

/* Four axes, where the first two never have the same row, and one legal pair has a single point. */
static struct rc_grid sample_grid(uint8_t marks[POINTS])
{
    const struct rc_grid grid = {4, {SIDE, SIDE, SIDE, SIDE}, marks};
    uint8_t p[RC_MAX_AXES] = {0};

    do {
        const bool illegal = p[0] == p[1] || (p[2] == 4 && p[3] == 4 && (p[0] != 3 || p[1] != 2));
        *rc_grid_mark(&grid, p) = illegal ? RC_POINT_ILLEGAL : RC_POINT_SPARE;
    } while (rc_grid_next(&grid, p));
    return grid;
}

/* Whether a picked point agrees with `point` on the axes in the mask. */
static bool is_covered(const struct rc_grid *grid, const uint8_t *point, unsigned axes)
{
    uint8_t p[RC_MAX_AXES] = {0};

    do {
        bool agrees = *rc_grid_mark(grid, p) == RC_POINT_PICKED;
        for (size_t axis = 0; axis < grid->axes; axis++)
            agrees = agrees && (!(axes >> axis & 1) || p[axis] == point[axis]);
        if (agrees)
            return true;
    } while (rc_grid_next(grid, p));
    return false;
}

static void few_legal_points_cover_every_pair_and_meeting(void **state)
{
    static const unsigned pairs[] = {0x3, 0x5, 0x6, 0x9, 0xa, 0xc};
    uint8_t marks[POINTS];
    uint8_t before[POINTS];
    const struct rc_grid grid = sample_grid(marks);
    uint8_t p[RC_MAX_AXES] = {0};
    size_t picked = 0;

    (void)state;
    memcpy(before, marks, sizeof marks);
    rc_cover(&grid, &(struct rc_axis_set){{SIDE, 0, 3, 2}}, 1, 7);
    do {
        const uint8_t *mark = rc_grid_mark(&grid, p);
        assert_int_equal(*mark == RC_POINT_ILLEGAL, before[mark - marks] == RC_POINT_ILLEGAL);
        for (size_t i = 0; *mark != RC_POINT_ILLEGAL && i < RC_COUNT(pairs); i++)
            assert_true(is_covered(&grid, p, pairs[i]));
        if (*mark != RC_POINT_ILLEGAL && p[2] < 3 && p[3] < 2)
            assert_true(is_covered(&grid, p, 0xd));
        picked += *mark == RC_POINT_PICKED;
    } while (rc_grid_next(&grid, p));
    assert_in_range(picked, 30, POINTS / 8);
}

static void a_covered_grid_gets_no_more_points(void **state)
{
    uint8_t marks[POINTS];
    uint8_t once[POINTS];
    const struct rc_grid grid = sample_grid(marks);

    (void)state;
    rc_cover(&grid, NULL, 0, 1);
    memcpy(once, marks, sizeof marks);
    rc_cover(&grid, NULL, 0, 2);
    assert_memory_equal(once, marks, sizeof marks);
}

static void reused_buffers_keep_their_address_and_are_zeroed(void **state)
{
    (void)state;
    rc_buffers_reuse(true);
    unsigned char *first = rc_buffer_new(48);
    first[47] = 1;
    rc_buffer_free(first, 48, "buffer");
    void *competing = rc_alloc(48 + 2 * (size_t)RC_GUARD_BYTES, 1);
    unsigned char *longer = rc_buffer_new(49);
    unsigned char *again = rc_buffer_new(48);

    assert_ptr_not_equal(longer, first);
    assert_ptr_equal(again, first);
    assert_int_equal(again[47], 0);
    rc_buffer_free(again, 48, "buffer");
    rc_buffer_free(longer, 49, "buffer");
    free(competing);
    rc_buffers_reuse(false);
}

static void *make_a_whole_call(void *unused)
{
    rc_watchdog_call("MPI_Get(...)");
    rc_watchdog_call(NULL);
    return unused;
}

static void crash_beside_another_thread(int output)
{
    pthread_t other;

    dup2(output, rc_record_descriptor());
    dup2(output, STDERR_FILENO);
    rc_watchdog_install();
    rc_watchdog_call("MPI_Put(...)");
    pthread_create(&other, NULL, make_a_whole_call, NULL);
    pthread_join(other, NULL);
    raise(SIGSEGV);
}

static void a_crash_names_the_call_of_its_own_thread(void **state)
{
    int ends[2];
    char said[256] = "";

    (void)state;
    assert_int_equal(pipe(ends), 0);
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0)
        crash_beside_another_thread(ends[1]);
    close(ends[1]);
    assert_int_equal(waitpid(child, NULL, 0), child);
    assert_true(read(ends[0], said, sizeof said - 1) > 0);
    close(ends[0]);
    assert_non_null(strstr(said, "crash SIGSEGV in MPI_Put\n"));
}

static void generated_programs_have_only_public_traits(void **state)
{
    static struct rc_traits traits;

    (void)state;
    for (uint64_t number = 0; number < 2000; number++) {
        const struct fz_program program = fz_generate_context(number, false);
        fz_describe(&program, &traits);
        for (const char *action = traits.text; action; action = rc_action_next(action))
            for (struct rc_trait word; rc_trait_next(&action, &word);)
                if (!rc_trait_is_public(&word))
                    fail_msg("the registry lacks %.*s", (int)(action - word.key), word.key);
    }
}

/* Describing a case ends the process if its test is at fault, so a child does it. */
static bool can_be_described(const char *stated, const char *axis)
{
    static const struct rc_amount rows[] = {{"few", 3}};
    const struct rc_claim claim = {.traits = stated, .axes = {RC_AXIS(axis, amount, rows)}};
    const struct rc_test test = {.name = "c_new", .runner = &rc_in_world};
    int status = 0;

    fflush(NULL);
    const pid_t child = fork();
    if (child == 0)
        _exit(!rc_entry_traits(&(struct rc_entry){.test = &test, .claim = &claim}));
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status) == 0;
}

static void a_test_cannot_misuse_the_vocabulary(void **state)
{
    (void)state;
    assert_true(can_be_described("call=put contended=yes windows=2", "amount"));
    assert_false(can_be_described("call=put contested=yes", "amount"));
    assert_false(can_be_described("call=put windows=two", "amount"));
    assert_false(can_be_described("call=put", "windows"));
    assert_true(can_be_described("call=put elements=100000 queued=yes", "amount"));
    assert_false(can_be_described("call=put elements=100 queued=yes", "amount"));
}

static void a_number_map_keeps_its_keys_as_it_grows_and_loses_others(void **state)
{
    enum { KEYS = 5000 };
    struct rc_number_map map = {0};

    (void)state;
    for (uint64_t i = 1; i <= KEYS; i++)
        *rc_number_map_at(&map, rc_mix(i, 1)) = i;
    for (uint64_t i = 1; i <= KEYS; i += 2)
        assert_int_equal(rc_number_map_remove(&map, rc_mix(i, 1)), i);
    for (uint64_t i = 1; i <= KEYS; i++)
        assert_int_equal(rc_number_map_remove(&map, rc_mix(i, 1)), i % 2 ? 0 : i);
    assert_int_equal(map.count, 0);
    rc_number_map_clear(&map);
}

int main(void)
{
    const struct CMUnitTest support[] = {
        cmocka_unit_test(integer_operators_follow_c),
        cmocka_unit_test(pairs_and_complex_numbers_use_both_fields),
        cmocka_unit_test(signed_results_never_overflow),
        cmocka_unit_test(no_layout_puts_two_elements_in_one_place),
        cmocka_unit_test(few_legal_points_cover_every_pair_and_meeting),
        cmocka_unit_test(a_covered_grid_gets_no_more_points),
        cmocka_unit_test(a_program_survives_printing),
        cmocka_unit_test(generated_programs_have_only_public_traits),
        cmocka_unit_test(a_test_cannot_misuse_the_vocabulary),
        cmocka_unit_test(only_different_origins_may_come_in_either_order),
        cmocka_unit_test(reused_buffers_keep_their_address_and_are_zeroed),
        cmocka_unit_test(a_number_map_keeps_its_keys_as_it_grows_and_loses_others),
        cmocka_unit_test(a_crash_names_the_call_of_its_own_thread),
    };

    return cmocka_run_group_tests(support, NULL, NULL);
}
