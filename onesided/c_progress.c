/* An epoch ends while its target sits in an unrelated MPI call that waits for the origin. */
#include "support/test.h"

enum { ORIGIN, TARGET };

static void receive(MPI_Comm comm)
{
    rc_await_signal(comm, ORIGIN);
}

static void probe(MPI_Comm comm)
{
    RC_MPI(MPI_Probe(ORIGIN, 0, comm, MPI_STATUS_IGNORE));
    rc_await_signal(comm, ORIGIN);
}

static void poll_a_request(MPI_Comm comm)
{
    MPI_Request request;

    RC_MPI(MPI_Irecv(NULL, 0, MPI_BYTE, ORIGIN, 0, comm, &request));
    for (int done = 0; !done;)
        RC_MPI_POLL(MPI_Test(&request, &done, MPI_STATUS_IGNORE));
}

static const struct pastime {
    const char *name;
    void (*wait)(MPI_Comm comm);
} pastimes[] = {{"recv", receive}, {"probe", probe}, {"test", poll_a_request}};

static void access_target(const struct rc_case *c, const struct rc_window *window)
{
    const size_t count = c->call->one_element ? 1 : c->amount->count;
    int64_t *origin = rc_buffer_new(RC_CELLS(count));
    int64_t *result = rc_buffer_new(RC_CELLS(count));
    struct rc_operation operation = rc_plain_operation(window, TARGET, 0, (MPI_Count)count,
                                                       MPI_INT64_T, MPI_SUM, origin, result);

    origin[0] = result[0] = 7;
    operation.compare = &(const int64_t){0};
    RC_MPI(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, TARGET, 0, window->win));
    rc_call_and_wait(c->call, &operation);
    RC_MPI(MPI_Win_unlock(TARGET, window->win));
    rc_signal(c->comm, TARGET);
    RC_CHECK_EQUAL("result", result[0], c->call->fetches ? 0 : 7);
    rc_buffer_free(origin, RC_CELLS(count), "origin buffer");
    rc_buffer_free(result, RC_CELLS(count), "result buffer");
}

static void passive_epoch_ends(const struct rc_case *c)
{
    const struct pastime *pastime = c->row;
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(c->amount->count));

    if (c->rank == ORIGIN)
        access_target(c, &window);
    if (c->rank == TARGET) {
        pastime->wait(c->comm);
        RC_CHECK_EQUAL("target", rc_cell_own(&window, c->sync, 0),
                       c->call->effect == RC_READS ? 0 : 7);
    }
    rc_window_close(&window);
}

/* The target calls MPI_Win_wait only after a message that is sent after MPI_Win_complete. */
static void complete_needs_no_wait(const struct rc_case *c)
{
    const int count = (int)c->amount->count;
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(count));
    const struct rc_epoch epoch = rc_epoch_of(c, &window);
    const int target = rc_epoch_target(&epoch, 0);
    int64_t *data = rc_buffer_new(RC_CELLS(count));

    data[count - 1] = 7;
    rc_epoch_open(&epoch);
    RC_MPI(MPI_Put(data, count, MPI_INT64_T, target, rc_cell(&window, target, 0), count,
                   MPI_INT64_T, window.win));
    RC_MPI(MPI_Win_complete(window.win));
    RC_MPI(MPI_Sendrecv(NULL, 0, MPI_BYTE, target, 0, NULL, 0, MPI_BYTE, rc_epoch_origin(&epoch, 0),
                        0, c->comm, MPI_STATUS_IGNORE));
    RC_MPI(MPI_Win_wait(window.win));
    RC_CHECK_EQUAL("target", rc_cell_own(&window, c->sync, count - 1), 7);
    rc_buffer_free(data, RC_CELLS(count), "origin buffer");
    rc_window_close(&window);
}

RC_TEST(c_progress,
        {
            .name = "passive",
            .run = passive_epoch_ends,
            .traits = "type=int64 owner=second",
            .axes = {RC_FLAVOURS, RC_AXIS("pastime", row, pastimes), RC_CALLS, RC_AMOUNTS},
            .min_ranks = 2,
            .quick = {"flavour pastime", "call"},
            .quick_native = {"call amount"},
        },
        {
            .name = "pscw",
            .run = complete_needs_no_wait,
            .traits = "call=put type=int64",
            .fixed.sync = &rc_syncs[RC_PSCW],
            .axes = {RC_FLAVOURS, RC_AMOUNTS},
            .min_ranks = 2,
        });
