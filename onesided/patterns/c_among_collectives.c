/* Collectives can run while RMA calls are under way, and nonblocking ones while a window is made,
 * synchronised and freed on their communicator. */
#include "support/test.h"

enum { LENGTH = 3000 };

static int32_t share(int rank, int i)
{
    return 1000 * rank + i;
}

static void collectives_run_inside_an_epoch(const struct rc_case *c)
{
    const struct rc_transfer transfer = rc_one_call_of(c);
    int32_t values[LENGTH];
    MPI_Comm copy;

    for (int i = 0; i < LENGTH; i++)
        values[i] = share(c->rank, i);
    struct rc_transfer_run *run = rc_transfer_begin_case(&transfer, c);
    rc_epoch_open(&run->epoch);
    rc_transfer_call(run);
    RC_MPI(MPI_Bcast(values, LENGTH / 2, MPI_INT32_T, 0, c->comm));
    RC_MPI(MPI_Allreduce(MPI_IN_PLACE, values, LENGTH, MPI_INT32_T, MPI_MAX, c->comm));
    RC_MPI(MPI_Comm_dup(c->comm, &copy));
    RC_MPI(MPI_Barrier(copy));
    RC_MPI(MPI_Comm_free(&copy));
    rc_epoch_close(&run->epoch);
    rc_transfer_end(run);
    for (int i = 0; i < LENGTH; i++)
        RC_CHECK_EQUAL("collective", values[i], share(i < LENGTH / 2 ? 0 : c->size - 1, i));
}

static void collectives_span_a_window(const struct rc_case *c)
{
    const struct rc_transfer transfer = rc_transfer_of(c);
    int32_t maxima[LENGTH];
    int32_t word = share(c->rank, 1);
    MPI_Request requests[3];

    /* If the library cannot make such a window, the case ends inside this call. That must happen
     * before any collective is pending. */
    rc_window_borrow(c, RC_INTS(1));
    for (int i = 0; i < LENGTH; i++)
        maxima[i] = share(c->rank, i);
    RC_MPI(
        MPI_Iallreduce(MPI_IN_PLACE, maxima, LENGTH, MPI_INT32_T, MPI_MAX, c->comm, &requests[0]));
    RC_MPI(MPI_Ibcast(&word, 1, MPI_INT32_T, 0, c->comm, &requests[1]));
    RC_MPI(MPI_Ibarrier(c->comm, &requests[2]));
    rc_transfer_check_new(&transfer, (struct rc_window_spec){c->flavour, .comm = c->comm});
    for (size_t i = 0; i < RC_COUNT(requests); i++)
        RC_MPI(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
    RC_CHECK_EQUAL("collective", word, share(0, 1));
    for (int i = 0; i < LENGTH; i++)
        RC_CHECK_EQUAL("collective", maxima[i], share(c->size - 1, i));
}

/* Only collectives on one communicator have to start in one order, and a window has its own. Rank 0
 * starts the broadcast before the fences, and the others after them. */
static void fences_are_not_the_communicators(const struct rc_case *c)
{
    const struct rc_transfer transfer = rc_one_call_of(c);
    int32_t word = share(c->rank, 1);
    MPI_Request request = MPI_REQUEST_NULL;

    struct rc_transfer_run *run = rc_transfer_begin_case(&transfer, c);
    const struct rc_operation operation = rc_transfer_operation(run, 0);
    if (c->rank == 0)
        RC_MPI(MPI_Ibcast(&word, 1, MPI_INT32_T, 0, c->comm, &request));
    rc_transfer_end_with(run, &operation);
    if (c->rank != 0)
        RC_MPI(MPI_Ibcast(&word, 1, MPI_INT32_T, 0, c->comm, &request));
    RC_MPI(MPI_Wait(&request, MPI_STATUS_IGNORE));
    RC_CHECK_EQUAL("collective", word, share(0, 1));
}

static bool applies(const struct rc_case *c)
{
    return !c->call->one_element || c->amount == rc_amounts;
}

RC_TEST(c_among_collectives,
        {
            .name = "inside",
            .section = "12.7.3",
            .run = collectives_run_inside_an_epoch,
            .axes = {RC_FLAVOURS, RC_SYNCS, RC_CALLS, RC_AMOUNTS},
            .applies = applies,
            .quick = {""},
        },
        {
            .name = "pending",
            .section = "6.12",
            .run = collectives_span_a_window,
            .fixed.call = &rc_calls[RC_GET_ACCUMULATE],
            .axes = {RC_FLAVOURS, RC_SYNCS},
            .quick = {""},
        },
        {
            .name = "unordered",
            .section = "12.5.1",
            .run = fences_are_not_the_communicators,
            .fixed.call = &rc_calls[RC_GET_ACCUMULATE],
            .axes = {RC_FLAVOURS, RC_AXIS_SLICE("sync", sync, rc_syncs + RC_FENCE, 2)},
            .quick = {""},
        });
