/* The world model, a session and MPI_T can start and end in any order, and from any thread. */
#include "support/test.h"

struct parameters {
    const struct span *session;
    const struct span *tools;
    const struct outer *outer;
    const struct threading *threading;
};

enum phase { BEFORE_INIT, IN_WORLD, AFTER_FINALIZE, NEVER };

/* When the session or MPI_T starts and ends. */
static const struct span {
    const char *name;
    enum phase start;
    enum phase end;
} spans[] = {
    {"into", BEFORE_INIT, IN_WORLD},
    {"out_of", IN_WORLD, AFTER_FINALIZE},
    {"before", BEFORE_INIT, BEFORE_INIT},
    {"after", AFTER_FINALIZE, AFTER_FINALIZE},
    {"around", BEFORE_INIT, AFTER_FINALIZE},
    {"inside", IN_WORLD, IN_WORLD},
    {"never", NEVER, NEVER},
};

/* Within one phase, which of the two starts first and ends last. */
static const struct outer {
    const char *name;
} outers[] = {{"tools_first"}, {"session_first"}};

static void start_tools(void)
{
    int provided = 0;

    RC_MPI(MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided));
}

static void use_and_end_tools(void)
{
    int variables = -1;

    RC_MPI(MPI_T_cvar_get_num(&variables));
    RC_CHECK("count", variables >= 0, "there are %d control variables", variables);
    RC_MPI(MPI_T_finalize());
}

static void run_phase(const struct rc_case *c, enum phase phase, struct rc_session *session)
{
    const bool tools_first = RC_PARAM(c, outer) == outers;
    const bool starts_tools = RC_PARAM(c, tools)->start == phase;
    const bool ends_tools = RC_PARAM(c, tools)->end == phase;

    if (starts_tools && tools_first)
        start_tools();
    if (RC_PARAM(c, session)->start == phase)
        *session = rc_session_open("rmacheck.orders");
    if (starts_tools && !tools_first)
        start_tools();
    if (ends_tools && !tools_first)
        use_and_end_tools();
    if (RC_PARAM(c, session)->end == phase) {
        rc_check_ring(session->comm);
        rc_session_close(session);
    }
    if (ends_tools && tools_first)
        use_and_end_tools();
}

static void any_order_works(const struct rc_case *c)
{
    struct rc_session session = {.rank = 0};

    /* What is still open keeps its tables past MPI_Finalize. */
    rc_expect_leftovers();
    run_phase(c, BEFORE_INIT, &session);
    RC_MPI(MPI_Init(NULL, NULL));
    rc_join_world();
    run_phase(c, IN_WORLD, &session);
    rc_check_ring(MPI_COMM_WORLD);
    RC_MPI(MPI_Finalize());
    run_phase(c, AFTER_FINALIZE, &session);
}

static bool is_distinct(const struct rc_case *c)
{
    const struct span *session = RC_PARAM(c, session);
    const struct span *tools = RC_PARAM(c, tools);
    const bool share_a_phase = session->start == tools->start || session->end == tools->end;

    if (session->start == NEVER && tools->start == NEVER)
        return false;
    return share_a_phase || RC_PARAM(c, outer) == outers;
}

static const char *needs_what_it_starts(const struct rc_case *c)
{
    return RC_PARAM(c, session)->start == NEVER ? NULL : rc_needs_sessions(c);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    const struct span *session = RC_PARAM(c, session);
    const struct span *tools = RC_PARAM(c, tools);

    rc_state(traits, "carrier=none");
    if (session->start != NEVER)
        rc_state(traits, "sessions=yes");
    if (session->start == AFTER_FINALIZE || session->end == BEFORE_INIT)
        rc_state(traits, "history=repeated");
    if (tools->start < AFTER_FINALIZE && tools->end == AFTER_FINALIZE)
        rc_state(traits, "nesting=around");
}

enum { THREADS = 3, TIMES = 20 };

static void run_in_threads(void (*body)(void *context), size_t count)
{
    struct rc_thread threads[THREADS];

    for (size_t i = 0; i < count; i++)
        rc_thread_start(&threads[i], body, NULL);
    for (size_t i = 0; i < count; i++)
        rc_thread_join(&threads[i]);
}

static bool start_world_for_threads(void)
{
    int provided = MPI_THREAD_SINGLE;

    RC_MPI(MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided));
    rc_join_world();
    if (provided != MPI_THREAD_MULTIPLE)
        rc_skip_after_all("MPI_THREAD_MULTIPLE is not provided");
    return provided == MPI_THREAD_MULTIPLE;
}

static void end_world(void)
{
    rc_check_ring(MPI_COMM_WORLD);
    RC_MPI(MPI_Finalize());
}

/* MPI's main thread is the one that starts it, and need not be the process's first. */
static void live_in_this_thread(void *context)
{
    int is_main = 0;

    (void)context;
    start_world_for_threads();
    RC_MPI(MPI_Is_thread_main(&is_main));
    RC_CHECK("main", is_main, "the thread that started MPI is not the main thread");
    end_world();
}

static void world_in_a_thread(void)
{
    run_in_threads(live_in_this_thread, 1);
}

static void repeat_tools(void *context)
{
    (void)context;
    for (int i = 0; i < TIMES; i++) {
        start_tools();
        use_and_end_tools();
    }
}

static void tools_in_threads(void)
{
    int provided = MPI_THREAD_SINGLE;
    const bool has_threads = start_world_for_threads();

    RC_MPI(MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided));
    if (has_threads && provided == MPI_THREAD_MULTIPLE)
        run_in_threads(repeat_tools, THREADS);
    else
        rc_skip_after_all("MPI_THREAD_MULTIPLE is not provided");
    use_and_end_tools();
    end_world();
}

static void repeat_sessions(void *context)
{
    static char hints[] = "thread_level=MPI_THREAD_MULTIPLE";

    (void)context;
    for (int i = 0; i < TIMES; i++)
        rc_session_open_and_close(hints);
}

static void sessions_in_threads(void)
{
    if (start_world_for_threads())
        run_in_threads(repeat_sessions, THREADS);
    end_world();
}

static const struct threading {
    const char *name;
    void (*run)(void);
    bool has_sessions;
} threadings[] = {{"world", world_in_a_thread, false},
                  {"tools", tools_in_threads, false},
                  {"sessions", sessions_in_threads, true}};

static void threads_can_start_it(const struct rc_case *c)
{
    RC_PARAM(c, threading)->run();
}

static const char *needs_what_threads_start(const struct rc_case *c)
{
    return RC_PARAM(c, threading)->has_sessions ? rc_needs_sessions(c) : NULL;
}

static void describe_threads(const struct rc_case *c, struct rc_traits *traits)
{
    rc_state(traits, "carrier=none%s", RC_PARAM(c, threading)->has_sessions ? " sessions=yes" : "");
}

RC_LIFECYCLE_TEST(c_start_orders,
                  {
                      .section = "11.3",
                      .run = any_order_works,
                      .describe = describe,
                      .axes = {RC_PARAM_AXIS("session", session, spans),
                               RC_PARAM_AXIS("tools", tools, spans),
                               RC_PARAM_AXIS("outer", outer, outers)},
                      .applies = is_distinct,
                      .precondition = needs_what_it_starts,
                      .quick_native = {"session:4", "tools:4"},
                      .native_only = true,
                  },
                  {
                      .name = "in_threads",
                      .section = "11.6",
                      .run = threads_can_start_it,
                      .describe = describe_threads,
                      .axes = {RC_PARAM_AXIS("started", threading, threadings)},
                      .precondition = needs_what_threads_start,
                      .native_only = true,
                  });
