#include "support/api/lifecycle.h"
#include "config.h"
#include "support/api/window.h"
#include "support/runtime/check.h"
#include "support/runtime/runner.h"

#include <stdatomic.h>

void rc_join_world(void)
{
    int rank = 0;
    int size = 0;

    RC_MPI(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
    RC_MPI(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    RC_MPI(MPI_Comm_size(MPI_COMM_WORLD, &size));
    rc_started(rank, size);
}

void rc_expect_leftovers(void)
{
    rc_record("left");
}

void rc_attempt(const char *reason)
{
    rc_record("attempt\t%s", reason ? reason : "");
}

void rc_check_ring(MPI_Comm comm)
{
    int rank = 0;
    int size = 0;
    int received = -1;

    RC_MPI(MPI_Comm_rank(comm, &rank));
    RC_MPI(MPI_Comm_size(comm, &size));
    const int previous = (rank + size - 1) % size;
    RC_MPI(MPI_Sendrecv(&rank, 1, MPI_INT, (rank + 1) % size, 0, &received, 1, MPI_INT, previous, 0,
                        comm, MPI_STATUS_IGNORE));
    RC_CHECK_EQUAL("message", received, previous);
}

#ifdef HAVE_MPI_SESSION_INIT

const char *rc_needs_sessions(const struct rc_case *c)
{
    (void)c;
    return NULL;
}

/* Valgrind's stacks cannot tell a loss that comes with every session from one that comes once. So
 * all sessions but the first are opened below this function, which the harness knows by name. */
__attribute__((noinline)) static void rc_later_session(MPI_Info info, MPI_Session *session)
{
    RC_MPI(MPI_Session_init(info, MPI_ERRORS_RETURN, session));
}

static MPI_Session start_session(const char *hints)
{
    static atomic_bool had_session;
    MPI_Info info = hints ? rc_info_from(hints) : MPI_INFO_NULL;
    MPI_Session session;

    if (atomic_exchange(&had_session, true))
        rc_later_session(info, &session);
    else
        RC_MPI(MPI_Session_init(info, MPI_ERRORS_RETURN, &session));
    if (hints)
        RC_MPI(MPI_Info_free(&info));
    return session;
}

void rc_session_open_and_close(void *hints)
{
    MPI_Session session = start_session(hints);
    MPI_Group group;
    int size = 0;

    RC_MPI(MPI_Group_from_session_pset(session, "mpi://SELF", &group));
    RC_MPI(MPI_Group_size(group, &size));
    RC_CHECK_EQUAL("size", size, 1);
    RC_MPI(MPI_Group_free(&group));
    RC_MPI(MPI_Session_finalize(&session));
}

struct rc_session rc_session_open(const char *tag)
{
    struct rc_session s = {.session = start_session(NULL)};
    MPI_Group group;

    rc_watchdog_install();
    RC_MPI(MPI_Group_from_session_pset(s.session, "mpi://WORLD", &group));
    RC_MPI(MPI_Comm_create_from_group(group, tag, MPI_INFO_NULL, MPI_ERRORS_RETURN, &s.comm));
    RC_MPI(MPI_Group_free(&group));
    RC_MPI(MPI_Comm_set_errhandler(s.comm, MPI_ERRORS_RETURN));
    RC_MPI(MPI_Comm_rank(s.comm, &s.rank));
    RC_MPI(MPI_Comm_size(s.comm, &s.size));
    rc_started(s.rank, s.size);
    return s;
}

void rc_session_close(struct rc_session *session)
{
    RC_MPI(MPI_Comm_disconnect(&session->comm));
    RC_MPI(MPI_Session_finalize(&session->session));
}

#else

const char *rc_needs_sessions(const struct rc_case *c)
{
    (void)c;
    return "the library has no sessions";
}

struct rc_session rc_session_open(const char *tag)
{
    rc_die("the session %s needs the precondition rc_needs_sessions", tag);
}

void rc_session_close(struct rc_session *session)
{
    (void)session;
}

void rc_session_open_and_close(void *hints)
{
    (void)hints;
    rc_die("a session needs the precondition rc_needs_sessions");
}

#endif
