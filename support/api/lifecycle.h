/* Helpers for cases that start and end MPI themselves. */
#ifndef RC_LIFECYCLE_H
#define RC_LIFECYCLE_H

#include "config.h"
#include "support/runtime/case.h"

/* Call after MPI_Init. It makes MPI calls return their errors, and tells the runner this process's
 * rank and the job's size. */
void rc_join_world(void);

/* Some launchers answer a request that they cannot meet, such as to spawn, by ending the job or by
 * waiting for ever. Until this is called with NULL, the harness takes either for a skip with this
 * reason. A rank that dies of a signal has crashed all the same. */
void rc_attempt(const char *reason);

/* Says that the case still holds something of MPI's at MPI_Finalize, on purpose. What a debug build
 * lists there as not freed is then no finding. */
void rc_expect_leftovers(void);

/* A precondition. */
const char *rc_needs_sessions(const struct rc_case *c);

struct rc_session {
#ifdef HAVE_MPI_SESSION_INIT
    MPI_Session session;
#endif
    MPI_Comm comm; /* all processes of the job */
    int rank;
    int size;
};

struct rc_session rc_session_open(const char *tag);
void rc_session_close(struct rc_session *session);
/* Starts a session, checks its own process set, and ends it. This involves no other rank. `hints`
 * are as rc_info_from takes them, or NULL. Their type lets the function be a cycle of growth.h. */
void rc_session_open_and_close(void *hints);

/* Collective. Shows that the communicator works, with a message around the ring. */
void rc_check_ring(MPI_Comm comm);

#endif
