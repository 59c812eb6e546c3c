/* Tests that the suite does not have, for a program that takes the place of all_cases. */
#include "support/test.h"

static void passes(const struct rc_case *c)
{
    RC_CHECK("size", c->size > 0, "there should be ranks");
}

static void checks_nothing(const struct rc_case *c)
{
    (void)c;
}

static void needs_too_much(const struct rc_case *c)
{
    free(rc_alloc(SIZE_MAX / 4, 1));
    passes(c);
}

static int run_in_world(const struct rc_plan *plan)
{
    return rc_in_world.run(plan);
}

static int run_the_first_only(const struct rc_plan *plan)
{
    struct rc_plan first = *plan;

    first.count = 1;
    return rc_in_world.run(&first);
}

static const struct rc_runner fourth = {.name = "fourth", .run = run_in_world};
static const struct rc_runner forgetful = {.name = "forgetful", .run = run_the_first_only};

RC_TEST(plain_name, {.run = passes});
RC_TEST(c_careless, {.name = "calls", .run = rc_check_transfer, .axes = {RC_SYNCS, RC_CALLS}},
        {.name = "ops", .run = rc_check_transfer, .axes = {RC_CALLS, RC_OPS, RC_TYPES}});
RC_TEST(c_idle, {.run = checks_nothing});
RC_TEST(c_greedy, {.run = needs_too_much});
RC_TEST_WITH(fourth, c_fourth, {.run = passes});
RC_TEST_WITH(forgetful, c_forgotten, {.name = "one", .run = passes},
             {.name = "two", .run = passes});
