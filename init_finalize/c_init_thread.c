/* MPI_Init_thread works at each thread level, agrees with the queries, and leaves no memory. */
#include "support/test.h"

struct parameters {
    const struct level *level;
};

static const struct level {
    const char *name;
    int required;
} levels[] = {
    {"multiple", MPI_THREAD_MULTIPLE},
    {"serialized", MPI_THREAD_SERIALIZED},
    {"funneled", MPI_THREAD_FUNNELED},
    {"single", MPI_THREAD_SINGLE},
};

static void level_is_consistent(const struct rc_case *c)
{
    const struct level *level = RC_PARAM(c, level);
    int provided = -1;
    int queried = -2;
    int is_main = 0;

    RC_MPI(MPI_Init_thread(&rc_argc, &rc_argv, level->required, &provided));
    rc_join_world();
    RC_CHECK("level", provided >= MPI_THREAD_SINGLE && provided <= MPI_THREAD_MULTIPLE,
             "%d is no thread level", provided);
    RC_MPI(MPI_Query_thread(&queried));
    RC_CHECK_EQUAL("level", queried, provided);
    RC_MPI(MPI_Is_thread_main(&is_main));
    RC_CHECK("main", is_main, "the thread that started MPI is not the main thread");
    RC_MPI(MPI_Finalize());
}

/* Below MPI_THREAD_MULTIPLE, a transport starts as it does for MPI_Init. */
static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    if (RC_PARAM(c, level) != levels)
        rc_state(traits, "carrier=none");
}

RC_LIFECYCLE_TEST(c_init_thread, {
                                     .section = "11.2.1",
                                     .run = level_is_consistent,
                                     .describe = describe,
                                     .axes = {RC_PARAM_AXIS("level", level, levels)},
                                     .quick = {""},
                                     .quick_native = {"level"},
                                 });
