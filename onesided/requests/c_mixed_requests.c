/* RMA requests complete in one array with those of messages, collectives and the program. Each is
 * reported once, and its buffers are ready when it is. */
#include "support/test.h"

struct parameters {
    const struct way *way;
};

/* The RMA requests have the indices between these. */
enum { RECEIVE = 0, NOTHING = 2, SEND = 4, BARRIER = 6, INACTIVE = 8, GENERALIZED, REQUESTS };
enum { CALLS = 4 };

/* Each stores the indices of the requests that it completed, and returns their number. */
static int all_done(int *indices, bool done)
{
    for (int i = 0; i < REQUESTS; i++)
        indices[i] = i;
    return done ? REQUESTS : 0;
}

static int complete_all(bool waits, MPI_Request *requests, int *indices)
{
    MPI_Status statuses[REQUESTS];
    int done = 1;

    if (waits)
        RC_MPI(MPI_Waitall(REQUESTS, requests, statuses));
    else
        RC_MPI_POLL(MPI_Testall(REQUESTS, requests, &done, statuses));
    if (done)
        RC_CHECK_EQUAL("status", statuses[RECEIVE].MPI_TAG, 7);
    return all_done(indices, done);
}

static int complete_any(bool waits, MPI_Request *requests, int *indices)
{
    int done = 1;

    if (waits)
        RC_MPI(MPI_Waitany(REQUESTS, requests, indices, MPI_STATUS_IGNORE));
    else
        RC_MPI_POLL(MPI_Testany(REQUESTS, requests, indices, &done, MPI_STATUS_IGNORE));
    return done && *indices == MPI_UNDEFINED ? MPI_UNDEFINED : done;
}

static int complete_some(bool waits, MPI_Request *requests, int *indices)
{
    MPI_Status statuses[REQUESTS];
    int count = 0;

    if (waits)
        RC_MPI(MPI_Waitsome(REQUESTS, requests, &count, indices, statuses));
    else
        RC_MPI_POLL(MPI_Testsome(REQUESTS, requests, &count, indices, statuses));
    return count;
}

static const struct way {
    const char *name;
    int (*complete)(bool waits, MPI_Request *requests, int *indices);
    bool waits;
} ways[] = {{"waitall", complete_all, true},   {"testall", complete_all, false},
            {"waitany", complete_any, true},   {"testany", complete_any, false},
            {"waitsome", complete_some, true}, {"testsome", complete_some, false}};

static void complete(const struct way *way, MPI_Request *requests,
                     struct rc_transfer_run *const *calls)
{
    int reports[REQUESTS] = {0};
    int indices[REQUESTS];

    for (int count = 0; count != MPI_UNDEFINED && count != REQUESTS;) {
        count = way->complete(way->waits, requests, indices);
        for (int i = 0; count != MPI_UNDEFINED && i < count; i++) {
            reports[indices[i]]++;
            if (indices[i] % 2 && indices[i] < INACTIVE)
                rc_transfer_check_local(calls[indices[i] / 2]);
        }
        if (count == 0)
            rc_yield(calls[0]->epoch.window->comm);
    }
    for (int i = 0; i < REQUESTS; i++) {
        RC_CHECK("request", (requests[i] == MPI_REQUEST_NULL) == (i != INACTIVE),
                 "request %d has the wrong handle after its completion", i);
        if (i != NOTHING && i != INACTIVE)
            RC_CHECK("request", reports[i] == 1, "request %d was reported %d times", i, reports[i]);
    }
}

static int query_status(void *state, MPI_Status *status)
{
    (void)state;
    status->MPI_ERROR = MPI_SUCCESS;
    return MPI_Status_set_cancelled(status, 0);
}

static int count_release(void *releases)
{
    ++*(int *)releases;
    return MPI_SUCCESS;
}

static int ignore_cancel(void *state, int complete)
{
    (void)state, (void)complete;
    return MPI_SUCCESS;
}

static void requests_complete_together(const struct rc_case *c)
{
    const size_t bytes = RC_INTS(c->amount->count);
    const struct rc_window *window = rc_window_borrow(c, CALLS * bytes);
    const int previous = (c->rank + c->size - 1) % c->size;
    MPI_Request requests[REQUESTS] = {[NOTHING] = MPI_REQUEST_NULL};
    struct rc_transfer_run *calls[CALLS];
    int received = -1;
    int releases = 0;

    for (size_t i = 0; i < CALLS; i++) {
        struct rc_case each = *c;
        each.call = &rc_calls[RC_RPUT + i];
        each.seed += i;
        struct rc_transfer transfer = rc_one_call_of(&each);
        transfer.offset = i * bytes;
        calls[i] = rc_transfer_begin(&transfer, window);
    }
    rc_epoch_open(&calls[0]->epoch);
    RC_MPI(MPI_Send_init(&c->rank, 1, MPI_INT, previous, 8, c->comm, &requests[INACTIVE]));
    RC_MPI(MPI_Irecv(&received, 1, MPI_INT, previous, MPI_ANY_TAG, c->comm, &requests[RECEIVE]));
    for (size_t i = 0; i < CALLS; i++) {
        const struct rc_operation operation = rc_transfer_operation(calls[i], 0);
        calls[i]->transfer.call->issue(&operation, &requests[2 * i + 1]);
    }
    RC_MPI(MPI_Issend(&c->rank, 1, MPI_INT, (c->rank + 1) % c->size, 7, c->comm, &requests[SEND]));
    RC_MPI(MPI_Ibarrier(c->comm, &requests[BARRIER]));
    RC_MPI(MPI_Grequest_start(query_status, count_release, ignore_cancel, &releases,
                              &requests[GENERALIZED]));
    RC_MPI(MPI_Grequest_complete(requests[GENERALIZED]));
    complete(RC_PARAM(c, way), requests, calls);
    RC_CHECK_EQUAL("request", releases, 1);
    RC_CHECK_EQUAL("message", received, previous);
    RC_MPI(MPI_Request_free(&requests[INACTIVE]));
    rc_epoch_close(&calls[0]->epoch);
    for (size_t i = 0; i < CALLS; i++)
        rc_transfer_end(calls[i]);
}

RC_TEST(
    c_mixed_requests,
    {
        .section = "12.3.5",
        .run = requests_complete_together,
        .traits = "call=rput finish=wait + call=rget finish=wait + call=raccumulate finish=wait "
                  "+ call=rget_accumulate finish=wait",
        .axes = {RC_FLAVOURS, RC_PASSIVE_SYNCS, RC_PARAM_AXIS("way", way, ways), RC_AMOUNTS},
        .quick = {"way"},
    });
