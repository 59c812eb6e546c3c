/* How MPI starts and ends. */
#include "layer/wrap.h"

#include <stdatomic.h>
#include <stddef.h>

/* MPI_Init counts as one, and so does each session. */
static int open_instances;

static void instance_opened(void)
{
    open_instances++;
    trace_header->events &= ~(uint32_t)RC_EVENT_FINALIZED;
}

static void instance_closed(void)
{
    if (--open_instances == 0)
        trace_header->events |= RC_EVENT_FINALIZED;
}

static void world_started(void)
{
    MPI_Comm parent = MPI_COMM_NULL;
    int level = MPI_THREAD_MULTIPLE;

    PMPI_Query_thread(&level);
    thread_multiple = level == MPI_THREAD_MULTIPLE;
    calls_may_overlap = thread_multiple || open_instances > 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &trace_header->rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &trace_header->size);
    PMPI_Comm_get_parent(&parent);
    trace_header->events |= RC_EVENT_STARTED;
    if (parent != MPI_COMM_NULL)
        trace_header->events |= RC_EVENT_SPAWNED;
    instance_opened();
}

static void record_finalize(const struct call_site *site)
{
    trace_find(site, RC_RECORD_USE, "test=finalize");
    trace_header->events |= RC_EVENT_FINALIZING;
}

static void record_abort(int code)
{
    trace_header->status = code;
    trace_header->events |= RC_EVENT_ABORTED;
}

/* Of the tool interface. Starts before MPI's own are not seen, so this may fall below 0. */
static int open_tools;
static bool tools_ended;

static void tools_start(const struct call_site *site)
{
    if (open_tools++ == 0 && tools_ended)
        trace_find(site, RC_RECORD_USE, "nesting=inside");
}

static void tools_end(const struct call_site *site)
{
    if (trace_header->events & RC_EVENT_FINALIZED)
        trace_find(site, RC_RECORD_USE, "nesting=around");
    open_tools--;
    tools_ended = true;
}

/* clang-format off */
WRAP_WITH(STARTS_MPI, Init, (int *count, char ***words), (count, words),
          NOTHING, LOCKED(world_started()));
WRAP_WITH(STARTS_MPI, Init_thread, (int *count, char ***words, int required, int *provided),
          (count, words, required, provided),
          NOTHING, LOCKED(world_started()));
WRAP(Finalize, (void), (),
     LOCKED(record_finalize(&site)), LOCKED(instance_closed()));
WRAP(Abort, (MPI_Comm comm, int code), (comm, code), LOCKED(record_abort(code)), NOTHING);
WRAP(T_init_thread, (int required, int *provided), (required, provided),
     LOCKED(tools_start(&site)), NOTHING);
WRAP(T_finalize, (void), (), LOCKED(tools_end(&site)), NOTHING);

#ifdef HAVE_MPI_SESSION_INIT
static void record_session(const struct call_site *site)
{
    const bool again = trace_header->events & RC_EVENT_FINALIZED;

    calls_may_overlap = true;
    trace_add(site, RC_RECORD_USE, again ? "sessions=yes history=repeated" : "sessions=yes");
}

WRAP(Session_finalize, (MPI_Session *session), (session), NOTHING, LOCKED(instance_closed()));

/* Valgrind's stacks cannot tell a loss that comes with every session from one that comes once. So
 * all sessions but the first are opened below this function, which the harness knows by name. The
 * volatile status keeps its frame from being optimised away. */
__attribute__((noinline))
static int rc_later_session(__typeof__(MPI_Session_init) *init, MPI_Info info,
                            MPI_Errhandler handler, MPI_Session *session)
{
    const volatile int status = init(info, handler, session);

    return status;
}

static atomic_bool had_session;

#undef FORWARD
#define FORWARD(function, arguments)                                                           \
    (atomic_exchange(&had_session, true) ? rc_later_session(function, info, handler, session) \
                                         : function(info, handler, session))
WRAP_WITH(STARTS_MPI, Session_init,
          (MPI_Info info, MPI_Errhandler handler, MPI_Session *session), (info, handler, session),
          LOCKED(record_session(&site)), LOCKED(instance_opened()));
#endif
/* clang-format on */
