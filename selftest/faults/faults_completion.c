/* Requests, flushes and epoch ends that report completion of operations which are still held. */
#include "datatype.h"
#include "fault.h"
#include "window.h"

static bool has_long_blocks(const struct call *call)
{
    enum { COUNT, BLOCK_LENGTH, ARGUMENTS };
    int arguments[ARGUMENTS];
    MPI_Aint stride;
    MPI_Datatype element;

    if (type_facts(call->target.type).combiner != MPI_COMBINER_HVECTOR)
        return false;
    PMPI_Type_get_contents(call->target.type, ARGUMENTS, 1, 1, arguments, &stride, &element);
    if (type_facts(element).combiner != MPI_COMBINER_NAMED)
        PMPI_Type_free(&element);
    return arguments[COUNT] > 0 &&
           type_facts(call->target.type).size / arguments[COUNT] >= 16 * KIB;
}

const struct fault completion_faults[] = {
    {
        .name = "rget-long-blocks-completes-early",
        .description = "An MPI_Rget of an hvector with blocks of 16 KiB completes too early",
        .source = MPICH_COMMIT("95ef429c10"),
        .hold = {.when = {.call = CALL_RGET, .target = LAYOUT_GAPPED, .only_if = has_long_blocks}},
    },
    {
        .name = "rput-large-completes-early",
        .description = "An MPI_Rput of 4 KiB or more completes before its origin has been read",
        .hold = {.when = {.call = CALL_RPUT, .min_bytes = 4 * KIB}},
    },
    {
        .name = "rget-gapped-target-completes-early",
        .description = "An MPI_Rget from a target type with gaps completes before the data comes",
        .source = MPICH_COMMIT("103cbb522cba"),
        .hold = {.when = {.call = CALL_RGET, .target = LAYOUT_GAPPED}},
    },
    {
        .name = "rget-accumulate-completes-early",
        .description = "An MPI_Rget_accumulate with MPI_REPLACE completes before the result comes",
        .hold = {.when = {.call = CALL_RGET_ACCUMULATE, .op = MPI_REPLACE}},
    },
    {
        .name = "flush-large-put-local-only",
        .description = "MPI_Win_flush completes a put of 1 KiB or more at the origin only",
        .source = MPICH_COMMIT("22924f357e3a"),
        .hold = {.when = {.call = CALL_PUT,
                          .origin = LAYOUT_PLAIN,
                          .min_bytes = KIB,
                          .epoch = EPOCH_PASSIVE},
                 .buffered = true},
        .when = {.call = CALL_FLUSH},
    },
    {
        .name = "flush-all-skips-self",
        .description = "MPI_Win_flush_all does not deliver puts to the caller's own rank",
        .source = OMPI_COMMIT("020f01155258"),
        .hold = {.when = {.call = CALL_PUT,
                          .origin = LAYOUT_PLAIN,
                          .rank = TARGET_SELF,
                          .epoch = EPOCH_PASSIVE},
                 .buffered = true},
        .when = {.call = CALL_FLUSH_ALL},
    },
    {
        .name = "flush-local-skips-gets",
        .description = "MPI_Win_flush_local returns before a get from another rank has its data",
        .source = MPICH_COMMIT("45dfd8151978"),
        .hold = {.when = {.call = CALL_GET, .rank = TARGET_PEER, .epoch = EPOCH_PASSIVE}},
        .when = {.call = CALL_FLUSH_LOCAL},
    },
    {
        .name = "flush-local-all-skips-accumulates",
        .description = "MPI_Win_flush_local_all returns before an accumulate has read its origin",
        .source = MPICH_COMMIT("45dfd8151978"),
        .hold = {.when = {.call = CALL_ACCUMULATE, .epoch = EPOCH_PASSIVE}},
        .when = {.call = CALL_FLUSH_LOCAL_ALL},
    },
    {
        .name = "unlock-loses-gapped-get",
        .description = "MPI_Win_unlock abandons an unflushed get into a type with gaps",
        .source = OMPI_COMMIT("0d1336b4a8f7"),
        .hold = {.when = {.call = CALL_GET, .result = LAYOUT_GAPPED, .epoch = EPOCH_PASSIVE}},
        .when = {.call = CALL_UNLOCK},
    },
    {
        .name = "fence-nosucceed-loses-gets",
        .description = "MPI_Win_fence with MPI_MODE_NOSUCCEED abandons the epoch's gets",
        .hold = {.when = {.call = CALL_GET, .epoch = EPOCH_FENCE}},
        .when = {.call = CALL_FENCE, .asserts = MPI_MODE_NOSUCCEED},
    },
    {
        .name = "complete-nocheck-loses-puts",
        .description = "MPI_Win_complete abandons the puts of an MPI_MODE_NOCHECK epoch",
        .source = MPICH_COMMIT("aa36f043253d"),
        .hold = {.when = {.call = CALL_PUT, .epoch = EPOCH_START, .only_if = epoch_has_nocheck}},
        .when = {.call = CALL_COMPLETE},
    },
    {0},
};
