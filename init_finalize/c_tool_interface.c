/* The MPI_T interface can be started before, inside or without MPI, and more than once. */
#include "support/test.h"

struct parameters {
    const struct nesting *nesting;
};

static void start_tools(void)
{
    int provided = 0;
    int variables = -1;

    RC_MPI(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided));
    RC_MPI(MPI_T_cvar_get_num(&variables));
    RC_CHECK("count", variables >= 0, "there are %d control variables", variables);
}

static void use_tools(void)
{
    MPI_T_pvar_session session;

    RC_MPI(MPI_T_pvar_session_create(&session));
    RC_MPI(MPI_T_pvar_session_free(&session));
}

/* "(" and ")" start and end MPI_T, "[" and "]" MPI itself. */
static const struct nesting {
    const char *name;
    const char *events;
} nestings[] = {{"around", "([])"}, {"inside", "[(())()]"}, {"alone", "()"}};

static void interfaces_nest(const struct rc_case *c)
{
    for (const char *event = RC_PARAM(c, nesting)->events; *event; event++) {
        if (*event == '(') {
            start_tools();
        } else if (*event == ')') {
            use_tools();
            RC_MPI(MPI_T_finalize());
        } else if (*event == '[') {
            RC_MPI(MPI_Init(NULL, NULL));
            rc_join_world();
        } else {
            rc_check_ring(MPI_COMM_WORLD);
            /* MPI_T keeps its tables until it is ended too. */
            if (event[1] == ')')
                rc_expect_leftovers();
            RC_MPI(MPI_Finalize());
        }
    }
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    if (!strchr(RC_PARAM(c, nesting)->events, '['))
        rc_state(traits, "carrier=none");
}

RC_LIFECYCLE_TEST(c_tool_interface, {
                                        .section = "15.3.4",
                                        .run = interfaces_nest,
                                        .describe = describe,
                                        .axes = {RC_PARAM_AXIS("nesting", nesting, nestings)},
                                        .quick = {""},
                                        .quick_native = {"nesting"},
                                    });
