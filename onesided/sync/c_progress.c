/* An epoch ends while its target sits in an unrelated MPI call that waits for the origin. */
#include "support/test.h"

struct parameters {
    const struct waiting_call *waiting_call;
};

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

static const struct waiting_call {
    const char *name;
    void (*wait)(MPI_Comm comm);
} waiting_calls[] = {{"recv", receive}, {"probe", probe}, {"test", poll_a_request}};

static void fill(int64_t *cells, size_t count, int64_t first)
{
    for (size_t i = 0; i < count; i++)
        cells[i] = first + (int64_t)i;
}

/* Cell i must hold first + i * step. */
static void check_cells(const char *check, const int64_t *cells, size_t count, int64_t first,
                        int64_t step)
{
    size_t i = 0;

    while (i + 1 < count && cells[i] == first + (int64_t)i * step)
        i++;
    RC_CHECK(check, cells[i] == first + (int64_t)i * step,
             "element %zu of %zu should be %" PRId64 ", found %" PRId64, i, count,
             first + (int64_t)i * step, cells[i]);
}

static void check_target(const struct rc_case *c, const struct rc_window *window, int64_t first,
                         int64_t step)
{
    int64_t *cells = rc_alloc(window->bytes, 1);

    rc_window_load(window, c->sync, 0, cells, window->bytes);
    check_cells("target", cells, c->call && c->call->one_element ? 1 : c->amount->count, first,
                step);
    free(cells);
}

static void access_target(const struct rc_case *c, const struct rc_window *window)
{
    const size_t count = c->call->one_element ? 1 : c->amount->count;
    int64_t *origin = rc_buffer_new(RC_CELLS(count));
    int64_t *result = rc_buffer_new(RC_CELLS(count));
    struct rc_operation operation = rc_plain_operation(window, TARGET, 0, (MPI_Count)count,
                                                       MPI_INT64_T, MPI_SUM, origin, result);

    fill(origin, count, 7);
    fill(result, count, 7);
    operation.compare = &(const int64_t){0};
    RC_MPI(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, TARGET, 0, window->win));
    rc_call_and_wait(c->call, &operation);
    RC_MPI(MPI_Win_unlock(TARGET, window->win));
    rc_signal(c->comm, TARGET);
    check_cells("result", result, count, c->call->fetches ? 0 : 7, !c->call->fetches);
    rc_buffer_free(origin, RC_CELLS(count), "origin buffer");
    rc_buffer_free(result, RC_CELLS(count), "result buffer");
}

static void passive_epoch_ends(const struct rc_case *c)
{
    const struct waiting_call *waiting_call = RC_PARAM(c, waiting_call);
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(c->amount->count));

    if (c->rank == ORIGIN)
        access_target(c, &window);
    if (c->rank == TARGET) {
        waiting_call->wait(c->comm);
        check_target(c, &window, c->call->effect == RC_READS ? 0 : 7, c->call->effect != RC_READS);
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

    fill(data, c->amount->count, 7);
    rc_epoch_open(&epoch);
    RC_MPI(MPI_Put(data, count, MPI_INT64_T, target, rc_cell(&window, target, 0), count,
                   MPI_INT64_T, window.win));
    RC_MPI(MPI_Win_complete(window.win));
    RC_MPI(MPI_Sendrecv(NULL, 0, MPI_BYTE, target, 0, NULL, 0, MPI_BYTE, rc_epoch_origin(&epoch, 0),
                        0, c->comm, MPI_STATUS_IGNORE));
    RC_MPI(MPI_Win_wait(window.win));
    check_target(c, &window, 7, 1);
    rc_buffer_free(data, RC_CELLS(count), "origin buffer");
    rc_window_close(&window);
}

RC_TEST(c_progress,
        {
            .name = "passive",
            .section = "12.7.3",
            .run = passive_epoch_ends,
            .traits = "type=int64 owner=second",
            .axes = {RC_FLAVOURS, RC_PARAM_AXIS("pastime", waiting_call, waiting_calls), RC_CALLS,
                     RC_AMOUNTS},
            .min_ranks = 2,
            .quick = {"flavour pastime", "call"},
            .quick_native = {"call amount"},
        },
        {
            .name = "pscw",
            .section = "12.7.3",
            .run = complete_needs_no_wait,
            .traits = "call=put type=int64",
            .fixed.sync = &rc_syncs[RC_PSCW],
            .axes = {RC_FLAVOURS, RC_AMOUNTS},
            .min_ranks = 2,
        });
