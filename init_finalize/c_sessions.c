/* Sessions work alone, one after another, side by side, and mixed with the world model. */
#include "support/test.h"

struct parameters {
    const struct history *history;
};

/* A letter opens a session and its capital closes it; "[" and "]" start and end the world model. */
static const struct history {
    const char *name;
    const char *events;
} histories[] = {
    {"one", "aA"},
    {"repeated", "aAbBaA"},
    {"overlapping", "abAB"},
    {"inside_world", "[aAbB]"},
    {"around_world", "a[]A"},
};

static void sessions_communicate(const struct rc_case *c)
{
    static const char *const tags[] = {"rmacheck.a", "rmacheck.b"};
    struct rc_session sessions[2] = {{.rank = 0}};

    for (const char *event = RC_PARAM(c, history)->events; *event; event++) {
        if (*event == '[') {
            RC_MPI(MPI_Init(NULL, NULL));
            rc_join_world();
        } else if (*event == ']') {
            rc_check_ring(MPI_COMM_WORLD);
            RC_MPI(MPI_Finalize());
        } else if (*event >= 'a') {
            sessions[*event - 'a'] = rc_session_open(tags[*event - 'a']);
        } else {
            rc_check_ring(sessions[*event - 'A'].comm);
            rc_session_close(&sessions[*event - 'A']);
        }
    }
}

/* With no other session open, each of these starts and ends the whole library. */
static void restarts_leave_nothing(const struct rc_case *c)
{
    (void)c;
    rc_check_level_process(rc_session_open_and_close, NULL);
}

RC_LIFECYCLE_TEST(c_sessions,
                  {
                      .section = "11.3",
                      .run = sessions_communicate,
                      .traits = "sessions=yes",
                      .axes = {RC_PARAM_AXIS("history", history, histories)},
                      .precondition = rc_needs_sessions,
                      .quick = {""},
                      .quick_native = {"history"},
                  },
                  {
                      .name = "restarts",
                      .section = "11.3",
                      .run = restarts_leave_nothing,
                      .traits = "sessions=yes history=repeated repeats=session carrier=none",
                      .precondition = rc_needs_sessions,
                      .native_only = true,
                  });
