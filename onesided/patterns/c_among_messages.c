/* Windows and their traffic are invisible to the program's messages on the same communicator, and
 * leave those messages alone. */
#include "support/test.h"

static int next(const struct rc_case *c)
{
    return (c->rank + 1) % c->size;
}

static int previous(const struct rc_case *c)
{
    return (c->rank + c->size - 1) % c->size;
}

/* Makes, uses and frees a window, and looks for messages while the call is under way and after it.
 */
static void use_a_window(const struct rc_case *c, void (*look)(const struct rc_case *c))
{
    struct rc_window window = rc_window_zeroed(c, RC_INTS(rc_amounts[2].count));
    const struct rc_transfer transfer = rc_one_call_of(c);

    struct rc_transfer_run *run = rc_transfer_begin(&transfer, &window);
    rc_epoch_open(&run->epoch);
    rc_transfer_call(run);
    look(c);
    rc_epoch_close(&run->epoch);
    look(c);
    rc_transfer_end(run);
    rc_window_close(&window);
}

/* If the library cannot make such a window, the case ends at once. This finds that out before any
 * message is pending, which would disturb the next case. */
static void require_window(const struct rc_case *c)
{
    rc_window_borrow(c, RC_INTS(1));
}

static void probe_finds_nothing(const struct rc_case *c)
{
    MPI_Status status = {0};
    int found = 0;

    RC_MPI(MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, c->comm, &found, &status));
    RC_CHECK("message", !found, "a probe finds a message from rank %d with tag %d that nobody sent",
             status.MPI_SOURCE, status.MPI_TAG);
}

static void probes_see_no_traffic(const struct rc_case *c)
{
    use_a_window(c, probe_finds_nothing);
    probe_finds_nothing(c);
    RC_MPI(MPI_Barrier(c->comm));
}

static void receive_waits_for_its_message(const struct rc_case *c)
{
    int received[64] = {-1};
    MPI_Request request;
    MPI_Status status;
    int done = 0;

    require_window(c);
    RC_MPI(MPI_Irecv(received, 64, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, c->comm, &request));
    use_a_window(c, probe_finds_nothing);
    RC_MPI(MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE));
    RC_CHECK("message", !done, "a wildcard receive has completed, though nothing was sent");
    if (rc_on_any_rank(c->comm, done))
        RC_MPI(MPI_Cancel(&request));
    else
        RC_MPI(MPI_Send(&c->rank, 1, MPI_INT, next(c), 77, c->comm));
    RC_MPI(MPI_Wait(&request, &status));
    RC_CHECK_EQUAL("message", status.MPI_TAG, 77);
    RC_CHECK_EQUAL("message", received[0], previous(c));
}

/* Tags that a library might pick for itself. */
static const int tags[] = {0, 1, 2, 3, 7, 42, 99, 100, 101, 999, 1000, 1024, 32766, 32767};

static void ring_message_arrives(const struct rc_case *c)
{
    int received = -1;

    RC_MPI(MPI_Sendrecv(&c->rank, 1, MPI_INT, next(c), 5, &received, 1, MPI_INT, previous(c), 5,
                        c->comm, MPI_STATUS_IGNORE));
    RC_CHECK_EQUAL("message", received, previous(c));
}

static void sent_messages_keep(const struct rc_case *c)
{
    MPI_Request requests[RC_COUNT(tags)];

    require_window(c);
    for (size_t i = 0; i < RC_COUNT(tags); i++)
        RC_MPI(MPI_Isend(&tags[i], 1, MPI_INT, next(c), tags[i], c->comm, &requests[i]));
    use_a_window(c, ring_message_arrives);
    for (size_t i = 0; i < RC_COUNT(tags); i++) {
        int received = -1;
        RC_MPI(
            MPI_Recv(&received, 1, MPI_INT, previous(c), MPI_ANY_TAG, c->comm, MPI_STATUS_IGNORE));
        RC_CHECK_EQUAL("message", received, tags[i]);
    }
    for (size_t i = 0; i < RC_COUNT(tags); i++)
        RC_MPI(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
}

static bool applies(const struct rc_case *c)
{
    return !c->call->one_element || c->amount == rc_amounts;
}

#define CLAIM(claim_name, function)                                                               \
    {                                                                                             \
        .name = (claim_name), .section = "12.2.1", .run = (function),                             \
        .axes = {RC_FLAVOURS, RC_SYNCS, RC_CALLS, RC_AMOUNTS}, .applies = applies, .quick = {""}, \
    }

RC_TEST(c_among_messages, CLAIM("probe", probes_see_no_traffic),
        CLAIM("wildcard", receive_waits_for_its_message), CLAIM("unreceived", sent_messages_keep));
