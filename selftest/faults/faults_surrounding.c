/* Faults where windows meet messages, communicators, shut-down, threads and Fortran. */
#include "fault.h"
#include "surroundings.h"
#include "window.h"

enum { INTERNAL_TAG = 32767 };

static bool wildcard_is_posted(const struct call *call)
{
    return creation_of(call)->comm == surroundings.wildcard_comm && creation_of(call)->ranks > 0;
}

static int send_on_program_comm(struct call *call)
{
    const struct creation_info *const creation = creation_of(call);
    MPI_Request request;

    surroundings.wildcard_comm = (MPI_Comm)0;
    PMPI_Isend(NULL, 0, MPI_BYTE, creation->rank, INTERNAL_TAG, creation->comm, &request);
    PMPI_Request_free(&request);
    return forward(call);
}

static bool message_is_pending(const struct call *call)
{
    (void)call;
    return surroundings.has_message;
}

static bool collective_is_pending(const struct call *call)
{
    (void)call;
    return surroundings.has_collective;
}

static bool is_finalizing(const struct call *call)
{
    (void)call;
    return surroundings.is_finalizing;
}

static bool comm_was_freed(const struct call *call)
{
    return window_state(call->win)->comm_was_freed;
}

static bool is_merged(const struct call *call)
{
    return creation_of(call)->is_merged;
}

static bool another_thread_issued(const struct call *call)
{
    return !pthread_equal(history_of(call)->last_issuer, pthread_self());
}

static bool another_thread_opened(const struct call *call)
{
    return !pthread_equal(history_of(call)->epoch.thread, pthread_self());
}

static bool is_older(struct window_state *state, const void *creation)
{
    return state->creation.made_before < ((const struct creation_info *)creation)->made_before;
}

static bool has_older_window(const struct call *call)
{
    return window_find(is_older, creation_of(call)) != MPI_WIN_NULL;
}

static int convert_older_window(struct call *call)
{
    call->win = window_find(is_older, creation_of(call));
    return forward(call);
}

const struct fault surrounding_faults[] = {
    {
        /* The window talks on the program's communicator, not on a duplicate. */
        .name = "fence-matches-wildcard",
        .description =
            "A message of MPI_Win_fence matches the program's receive from any source and tag",
        .source = OMPI_COMMIT("925af4706c89"),
        .when = {.call = CALL_FENCE, .only_if = wildcard_is_posted},
        .inject = send_on_program_comm,
    },
    {
        /* The window's requests are polled only if there is no other kind to wait for. */
        .name = "rget-among-messages-completes-early",
        .description =
            "An MPI_Rget made while a message is pending completes before the data comes",
        .source = MPICH_COMMIT("5812ba9d09e3"),
        .hold = {.when = {.call = CALL_RGET, .only_if = message_is_pending}},
    },
    {
        /* The fence's own nonblocking barrier and the program's collective get one tag. */
        .name = "fence-during-collective-loses-puts",
        .description = "MPI_Win_fence abandons puts while a nonblocking collective is pending",
        .source = MPICH_COMMIT("1c07dbafc4cd"),
        .hold = {.when = {.call = CALL_PUT, .epoch = EPOCH_FENCE}},
        .when = {.call = CALL_FENCE, .only_if = collective_is_pending},
    },
    {
        /* The window holds no reference to its communicator. */
        .name = "freed-comm-loses-gets",
        .description =
            "Gets in an MPI_Win_start epoch fetch nothing once the communicator is freed",
        .source = OMPI_COMMIT("9504969f7dda"),
        .when = {.call = CALL_GET, .epoch = EPOCH_START, .only_if = comm_was_freed},
        .inject = inject_loss,
    },
    {
        /* The peers of the other group were never added to the transport. */
        .name = "merged-window-loses-puts",
        .description = "Puts to a peer are lost on a window over a merged intercommunicator",
        .source = OMPI_COMMIT("8040d05ec75f"),
        .when = {.calls = ANY_PUT, .rank = TARGET_PEER, .only_if = is_merged},
        .inject = inject_loss,
    },
    {
        /* The one-sided component is shut down before the attributes of MPI_COMM_SELF are deleted.
         */
        .name = "finalize-callback-loses-operations",
        .description = "Puts, gets and accumulates are lost in a callback of MPI_Finalize",
        .source = OMPI_COMMIT("0857742624d1"),
        .when = {.calls = ANY_PUT | ANY_GET | ANY_ACCUMULATE, .only_if = is_finalizing},
        .inject = inject_loss,
    },
    {
        /* Each thread has a worker of its own, and a flush reaches only the caller's. */
        .name = "flush-misses-other-threads",
        .description = "A flush does not finish the gets of another thread",
        .source = OMPI_COMMIT("07cb4134be23"),
        .hold = {.when = {.call = CALL_GET, .epoch = EPOCH_PASSIVE}},
        .when = {.calls = CALLS(FLUSH) | CALLS(FLUSH_ALL), .only_if = another_thread_issued},
    },
    {
        /* The count of operations that MPI_Win_complete sends is kept for each thread. */
        .name = "start-epoch-belongs-to-thread",
        .description = "Puts and accumulates are lost if another thread called MPI_Win_start",
        .source = OMPI_COMMIT("362ac8b87ebb"),
        .when = {.calls = CALLS(PUT) | CALLS(ACCUMULATE),
                 .epoch = EPOCH_START,
                 .only_if = another_thread_opened},
        .inject = inject_loss,
    },
    {
        /* A window does not store the index that it got in the table of Fortran handles. */
        .name = "c2f-gives-older-window",
        .description = "MPI_Win_c2f gives the handle of an older window, if one is alive",
        .when = {.call = CALL_C2F, .only_if = has_older_window},
        .inject = convert_older_window,
    },
    {0},
};
