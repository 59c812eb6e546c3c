/* MPI ends well when one rank is far behind the others. */
#include "support/test.h"

#include <unistd.h>

/* Delays rank 1, which keeps MPI progressing meanwhile. The other ranks can so get as far into
 * their shut-down as the library lets them, perhaps to where they no longer answer rank 1. A
 * correct library passes however long the delay is. */
static void dawdle(MPI_Comm comm, int rank)
{
    for (int naps = 0; rank == 1 && naps < 200; naps++) {
        rc_yield(comm);
        usleep(1000);
    }
}

static void finalize_waits(const struct rc_case *c)
{
    int rank = 0;

    (void)c;
    RC_MPI(MPI_Init(NULL, NULL));
    rc_join_world();
    RC_MPI(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    rc_check_ring(MPI_COMM_WORLD);
    dawdle(MPI_COMM_WORLD, rank);
    RC_MPI(MPI_Finalize());
}

static void session_end_waits(const struct rc_case *c)
{
    struct rc_session session = rc_session_open("rmacheck.a");

    (void)c;
    rc_check_ring(session.comm);
    dawdle(session.comm, session.rank);
    rc_session_close(&session);
}

/* A hang in these cases takes the whole time-out, which is too expensive for the quick level. */
RC_LIFECYCLE_TEST(c_late_rank,
                  {
                      .name = "finalize",
                      .section = "11.2.2",
                      .run = finalize_waits,
                      .min_ranks = 2,
                      .full_only = true,
                      .native_only = true,
                  },
                  {
                      .name = "session_end",
                      .section = "11.3.1",
                      .run = session_end_waits,
                      .traits = "sessions=yes",
                      .precondition = rc_needs_sessions,
                      .min_ranks = 2,
                      .full_only = true,
                      .native_only = true,
                  });
