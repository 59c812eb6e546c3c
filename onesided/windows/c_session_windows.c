/* Windows work on a communicator from a session, in a process that never calls MPI_Init. */
#include "support/test.h"

static void check_every_mode(const struct rc_case *c, MPI_Comm comm)
{
    struct rc_case mode = *c;

    mode.type = &rc_types[RC_INT32];
    mode.op = &rc_ops[RC_SUM];
    mode.target = &rc_targets[RC_ALL];
    for (mode.sync = rc_syncs; mode.sync < rc_syncs + RC_MODE_COUNT; mode.sync++) {
        const struct rc_transfer transfer = rc_transfer_of(&mode);
        rc_transfer_check_new(&transfer,
                              (struct rc_window_spec){.flavour = c->flavour, .comm = comm});
    }
}

static void window_works_in_a_session(const struct rc_case *c)
{
    struct rc_session session = rc_session_open("rmacheck.windows");
    MPI_Comm node;

    if (c->flavour == &rc_flavours[RC_SHARED]) {
        RC_MPI(MPI_Comm_split_type(session.comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
        check_every_mode(c, node);
        RC_MPI(MPI_Comm_free(&node));
    } else {
        check_every_mode(c, session.comm);
    }
    rc_session_close(&session);
}

RC_LIFECYCLE_TEST(c_session_windows, {
                                         .section = "11.3",
                                         .run = window_works_in_a_session,
                                         .traits = "sessions=yes",
                                         .fixed.call = &rc_calls[RC_GET_ACCUMULATE],
                                         .axes = {RC_FLAVOURS},
                                         .precondition = rc_needs_sessions,
                                         .quick_native = {"flavour"},
                                     });
