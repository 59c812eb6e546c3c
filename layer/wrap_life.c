/* How MPI starts and ends. */
#include "layer/wrap.h"

#include <stddef.h>

/* MPI_Init counts as one, and so does each session. */
static int open_instances;

static void instance_opened(void)
{
    open_instances++;
    notebook->events &= ~(uint32_t)RC_EVENT_FINALIZED;
}

static void instance_closed(void)
{
    if (--open_instances == 0)
        notebook->events |= RC_EVENT_FINALIZED;
}

static void world_started(void)
{
    MPI_Comm parent = MPI_COMM_NULL;
    int level = MPI_THREAD_MULTIPLE;

    PMPI_Query_thread(&level);
    thread_multiple = level == MPI_THREAD_MULTIPLE;
    calls_may_overlap = thread_multiple || open_instances > 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &notebook->rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &notebook->size);
    PMPI_Comm_get_parent(&parent);
    notebook->events |= RC_EVENT_STARTED;
    if (parent != MPI_COMM_NULL)
        notebook->events |= RC_EVENT_SPAWNED;
    instance_opened();
}

static void note_abort(int code)
{
    notebook->status = code;
    notebook->events |= RC_EVENT_ABORTED;
}

/* Of the tool interface. Starts before MPI's own are not seen, so this may fall below 0. */
static int open_tools;
static bool tools_ended;

static void tools_start(const struct visit *visit)
{
    if (open_tools++ == 0 && tools_ended)
        notebook_find(visit, RC_NOTE_USE, "nesting=inside");
}

static void tools_end(const struct visit *visit)
{
    if (notebook->events & RC_EVENT_FINALIZED)
        notebook_find(visit, RC_NOTE_USE, "nesting=around");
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
     LOCKED(notebook_find(&visit, RC_NOTE_USE, "test=finalize")), LOCKED(instance_closed()));
WRAP(Abort, (MPI_Comm comm, int code), (comm, code), LOCKED(note_abort(code)), NOTHING);
WRAP(T_init_thread, (int required, int *provided), (required, provided),
     LOCKED(tools_start(&visit)), NOTHING);
WRAP(T_finalize, (void), (), LOCKED(tools_end(&visit)), NOTHING);

#ifdef HAVE_MPI_SESSION_INIT
static void note_session(const struct visit *visit)
{
    const bool again = notebook->events & RC_EVENT_FINALIZED;

    calls_may_overlap = true;
    notebook_add(visit, RC_NOTE_USE, again ? "sessions=yes history=repeated" : "sessions=yes");
}

WRAP_WITH(STARTS_MPI, Session_init,
          (MPI_Info info, MPI_Errhandler handler, MPI_Session *session), (info, handler, session),
          LOCKED(note_session(&visit)), LOCKED(instance_opened()));
WRAP(Session_finalize, (MPI_Session *session), (session), NOTHING, LOCKED(instance_closed()));
#endif
/* clang-format on */
