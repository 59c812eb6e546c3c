/* Generated programs leave what the reference model allows. See docs/fuzzing.md. */
#include "support/program/input.h"
#include "support/program/traits.h"
#include "support/test.h"

static struct fz_program program;
static bool is_listed;

/* Not every library has the large-count calls, or the optional datatypes. */
static void fit_to_library(void)
{
    for (unsigned i = program.step_count; i-- > 0;) {
        struct fz_step *step = &program.steps[i];

        if (!rc_calls[step->call].issue)
            step->call -= RC_PUT_C;
        if (!rc_type_is_available(&rc_types[program.regions[step->region].type]))
            fz_remove_step(&program, i);
    }
    fz_remove_conflicts(&program);
}

static const char *needs_a_program(const struct rc_case *c)
{
    static struct rc_traits traits;
    struct fz_input input = fz_input_read(rc_input_path);

    fz_forget_texts();
    is_listed = fz_input_program(&input, strchr(c->id, '/') + 1, (unsigned)c->size, &program);
    fz_input_free(&input);
    fit_to_library();
    if (c->rank == 0) {
        fz_describe(&program, &traits);
        rc_traits_record(&traits);
    }
    return program.window_count ? NULL : "all of the program is known to fail";
}

/* A program that is listed in the input file has probably failed before. The cause may be a race,
 * so it runs twice. */
static void program_is_right(const struct rc_case *c)
{
    for (int round = 0; round < (is_listed ? 2 : 1); round++)
        fz_execute(&program, c->comm);
}

/* A program's traits depend on the number of ranks. These are for the number that the case
 * declares. It may run on more, so it reports its traits to the harness again when it runs. */
static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    const unsigned ranks = strstr(c->id, "/ranks/") ? 3 : 2;

    fz_input_program(&(struct fz_input){0}, strchr(c->id, '/') + 1, ranks, &program);
    fz_describe(&program, traits);
}

#define PROGRAMS(count)                                                          \
    .section = "12.7", .run = program_is_right, .precondition = needs_a_program, \
    .describe = describe, .numbered = (count)

RC_TEST(c_fuzz, {PROGRAMS(2000), .full_only = true, .native_only = true},
        {.name = "context", PROGRAMS(1000), .full_only = true, .native_only = true},
        {.name = "sequence", PROGRAMS(400), .native_only = true}, {.name = "checked", PROGRAMS(24)},
        {.name = "ranks", PROGRAMS(40), .min_ranks = 3, .native_only = true});
