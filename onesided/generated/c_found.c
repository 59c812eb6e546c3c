/* Programs with which the fuzzer has found bugs that no other case shows. docs/fuzzing.md explains
 * their words. */
#include "support/program/traits.h"
#include "support/test.h"

#define ON_SELF "ranks=2 window epoch region "
#define ON_PEER ON_SELF "rank=1 "

static const struct fz_choice programs[] = {
    {"long_fetch_from_self", ON_SELF "type=long_int count=1404 step op=maxloc call=get_accumulate"},
    {"long_fetch_of_wide_elements",
     ON_SELF "type=long_double_complex count=516 step result=vector call=get_accumulate"},
    {"read_through_a_long_type", "ranks=2 window epoch region count=576 layout=scattered step "
                                 "rank=1 op=no_op call=get_accumulate"},
    {"two_long_puts", ON_PEER "type=int64 count=2049 region rank=1 count=4093 step step region=1"},
    {"derived_short_int", "ranks=1 window flavour=allocate epoch region type=short_int count=1 "
                          "layout=vector first_value=1 step op=maxloc call=accumulate"},
    {"nested_origin_with_offset",
     ON_SELF "count=4 step origin_cell=two origin=darray call=accumulate"},
    {"one_fetch_into_a_vector", ON_PEER "count=1 step result=vector call=get_accumulate"},
    {"strided_get_beside_a_window",
     "ranks=2 window window epoch region rank=1 count=1272 step result=vector call=get"},
    {"long_replace_before_flush_all",
     ON_PEER "type=int64 count=2048 step finish=flush_all op=replace call=accumulate"},
    {"lock_while_the_target_polls",
     "ranks=2 window flavour=allocate window epoch mode=pscw polls=1 epoch window=1 overlap=inside "
     "region window=1 rank=1 count=1 step epoch=1"},
};

static struct fz_program program_of(const struct rc_case *c)
{
    struct fz_program program;
    const char *problem = fz_parse(c->program->text, &program);

    if (problem)
        rc_die("%s has %s", c->program->name, problem);
    return program;
}

static void program_is_right(const struct rc_case *c)
{
    const struct fz_program program = program_of(c);
    fz_execute(&program, c->comm);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    const struct fz_program program = program_of(c);
    fz_describe(&program, traits);
}

RC_TEST(c_found, {.run = program_is_right,
                  .describe = describe,
                  .axes = {RC_AXIS("program", program, programs)},
                  .native_only = true});
