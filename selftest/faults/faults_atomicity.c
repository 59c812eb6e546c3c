/* Faults in the atomicity and ordering of accumulates. One operation on its own is always right. */
#include "datatype.h"
#include "fault.h"
#include "scratch.h"
#include "window.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Sleeping, unlike spinning, lets the other origin run even when both ranks share a core. */
static void let_other_origin_run(void)
{
    nanosleep(&(const struct timespec){.tv_nsec = 1000}, NULL);
}

static void read_target(const struct call *call, void *values)
{
    const struct shape target = call->target;

    PMPI_Get_accumulate(NULL, 0, target.type, values, target.count, target.type, call->rank,
                        call->displacement, target.count, target.type, MPI_NO_OP, call->win);
    PMPI_Win_flush(call->rank, call->win);
    let_other_origin_run();
}

static int update_target(const struct call *call, const void *values, MPI_Op op)
{
    const struct shape target = call->target;
    const int status =
        PMPI_Accumulate(values, target.count, target.type, call->rank, call->displacement,
                        target.count, target.type, op, call->win);

    return status == MPI_SUCCESS ? PMPI_Win_flush(call->rank, call->win) : status;
}

static int compute_at_origin(struct call *call)
{
    void *const values = must_allocate((size_t)shape_bytes(call->target));

    read_target(call, values);
    PMPI_Reduce_local(call->origin_address, values, call->target.count, call->target.type,
                      call->op);

    const int status = update_target(call, values, MPI_REPLACE);
    free(values);
    return status;
}

static int fetch_then_update(struct call *call)
{
    read_target(call, call->result_address);
    return update_target(call, call->origin_address, call->op);
}

static int compare_at_origin(struct call *call)
{
    read_target(call, call->result_address);
    if (memcmp(call->result_address, call->compare_address, (size_t)shape_bytes(call->target)) != 0)
        return MPI_SUCCESS;
    return update_target(call, call->origin_address, MPI_REPLACE);
}

static bool may_have_threads(const struct call *call)
{
    int level = MPI_THREAD_SINGLE;

    return creation_of(call)->world_size > 0 && PMPI_Query_thread(&level) == MPI_SUCCESS &&
           level == MPI_THREAD_MULTIPLE;
}

/* Splitting an operation takes a flush, which only a passive epoch allows. */
const struct fault atomicity_faults[] = {
    {
        .name = "accumulate-sum-not-atomic",
        .description = "MPI_Accumulate with MPI_SUM under a lock loses concurrent updates",
        .source = OMPI_ISSUE(3571),
        .when = {.call = CALL_ACCUMULATE,
                 .op = MPI_SUM,
                 .origin = LAYOUT_PLAIN,
                 .target = LAYOUT_PLAIN,
                 .epoch = EPOCH_PASSIVE},
        .inject = compute_at_origin,
    },
    {
        .name = "self-accumulate-races-with-threads",
        .description = "Threads that call MPI_Accumulate on their own rank lose updates",
        .source = MPICH_COMMIT("9611042eee"),
        .when = {.call = CALL_ACCUMULATE,
                 .op = MPI_SUM,
                 .origin = LAYOUT_PLAIN,
                 .target = LAYOUT_PLAIN,
                 .rank = TARGET_SELF,
                 .epoch = EPOCH_PASSIVE,
                 .only_if = may_have_threads},
        .inject = compute_at_origin,
    },
    {
        .name = "get-accumulate-sum-not-atomic",
        .description = "MPI_Get_accumulate with MPI_SUM under a lock fetches and adds apart",
        .source = MPICH_COMMIT("bad898f9df13"),
        .when = {.call = CALL_GET_ACCUMULATE,
                 .op = MPI_SUM,
                 .origin = LAYOUT_PLAIN,
                 .result = LAYOUT_PLAIN,
                 .target = LAYOUT_PLAIN,
                 .epoch = EPOCH_PASSIVE},
        .inject = fetch_then_update,
    },
    {
        .name = "fetch-and-op-replace-not-atomic",
        .description = "MPI_Fetch_and_op with MPI_REPLACE under a lock fetches and stores apart",
        .source = OMPI_ISSUE(4688),
        .when = {.call = CALL_FETCH_AND_OP, .op = MPI_REPLACE, .epoch = EPOCH_PASSIVE},
        .inject = fetch_then_update,
    },
    {
        .name = "compare-and-swap-not-atomic",
        .description = "MPI_Compare_and_swap on a locked allocated window can have two winners",
        .source = OMPI_PULL(4731),
        .when = {.call = CALL_COMPARE_AND_SWAP,
                 .flavor = MPI_WIN_FLAVOR_ALLOCATE,
                 .epoch = EPOCH_PASSIVE},
        .inject = compare_at_origin,
    },
    {
        .name = "order-write-after-write",
        .description = "Successive MPI_Accumulate calls with MPI_REPLACE apply in reverse order",
        .source = "https://github.com/pmodels/mpich/pull/2933",
        .hold = {.when = {.call = CALL_ACCUMULATE, .op = MPI_REPLACE}, .reversed = true},
    },
    {
        .name = "order-read-after-write",
        .description = "MPI_Fetch_and_op with MPI_NO_OP overtakes an earlier MPI_Accumulate",
        .source = MPICH_ISSUE(2268),
        .hold = {.when = {.call = CALL_ACCUMULATE}},
        .when = {.call = CALL_FETCH_AND_OP, .op = MPI_NO_OP},
    },
    {
        .name = "order-write-after-read",
        .description = "MPI_Accumulate overtakes an earlier MPI_Get_accumulate with MPI_NO_OP",
        .source = MPICH_ISSUE(2268),
        .hold = {.when = {.call = CALL_GET_ACCUMULATE, .op = MPI_NO_OP}},
        .when = {.call = CALL_ACCUMULATE},
    },
    {0},
};
