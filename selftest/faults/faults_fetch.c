/* Faults in the single-element atomics, MPI_Fetch_and_op and MPI_Compare_and_swap. */
#include "datatype.h"
#include "fault.h"
#include "scratch.h"

#include <stdint.h>
#include <string.h>

static int store_zero(struct call *call)
{
    static const int64_t zero = 0;

    call->origin_address = &zero;
    call->op = MPI_REPLACE;
    return forward(call);
}

static int truncate_operand(struct call *call)
{
    uint64_t *const operand = scratch_copy_origin(call);

    *operand &= UINT32_MAX;
    call->origin_address = operand;
    return forward(call);
}

static int widen_result(struct call *call)
{
    memset(call->result_address, 0, sizeof(uint32_t));
    return forward(call);
}

static bool has_null_origin(const struct call *call)
{
    return !call->origin_address;
}

static int swap_always(struct call *call)
{
    call->id = CALL_FETCH_AND_OP;
    call->op = MPI_REPLACE;
    return forward(call);
}

static int forward_and_flush(const struct call *call)
{
    const int status = forward(call);

    return status == MPI_SUCCESS ? PMPI_Win_flush(call->rank, call->win) : status;
}

/* The real compare-and-swap still decides, so that the fault is not also a race. */
static int compare_low_half(struct call *call)
{
    uint64_t expected, found = 0;

    memcpy(&expected, call->compare_address, sizeof expected);
    PMPI_Fetch_and_op(&expected, &found, call->target.type, call->rank, call->displacement,
                      MPI_NO_OP, call->win);
    PMPI_Win_flush(call->rank, call->win);
    if ((uint32_t)found == (uint32_t)expected)
        expected = found;

    struct call lenient = *call;
    lenient.compare_address = &expected;
    return forward_and_flush(&lenient);
}

static int return_compare_value(struct call *call)
{
    const int status = forward_and_flush(call);

    memmove(call->result_address, call->compare_address, (size_t)shape_bytes(call->result));
    return status;
}

const struct fault fetch_faults[] = {
    {
        .name = "fetch-and-op-bxor-int64",
        .description = "MPI_Fetch_and_op with MPI_BXOR on MPI_INT64_T stores 0",
        .when = {.call = CALL_FETCH_AND_OP, .op = MPI_BXOR, .type = MPI_INT64_T},
        .inject = store_zero,
    },
    {
        .name = "fetch-and-op-sum-uint64-truncated",
        .description = "MPI_Fetch_and_op with MPI_SUM on MPI_UINT64_T adds only the low 32 bits",
        .when = {.call = CALL_FETCH_AND_OP, .op = MPI_SUM, .type = MPI_UINT64_T},
        .inject = truncate_operand,
    },
    {
        .name = "fetch-and-op-max-float-as-int",
        .description = "MPI_Fetch_and_op with MPI_MAX misorders two negative MPI_FLOAT values",
        .when = {.call = CALL_FETCH_AND_OP, .op = MPI_MAX, .type = MPI_FLOAT},
        .wrong_element = {1, MPI_INT32_T},
    },
    {
        .name = "fetch-and-op-short-result-overrun",
        .description = "MPI_Fetch_and_op on MPI_SHORT writes four bytes of result",
        .when = {.call = CALL_FETCH_AND_OP, .type = MPI_SHORT},
        .inject = widen_result,
    },
    {
        .name = "fetch-and-op-null-origin-segv",
        .description = "MPI_Fetch_and_op with MPI_NO_OP and a null origin dies with SIGSEGV",
        .source = OMPI_COMMIT("30970bdfdf0e"),
        .when = {.call = CALL_FETCH_AND_OP, .op = MPI_NO_OP, .only_if = has_null_origin},
        .inject = inject_segv,
    },
    {
        .name = "compare-and-swap-byte-always-swaps",
        .description = "MPI_Compare_and_swap on a one-byte type stores even when it should not",
        .source = OMPI_PULL(1859),
        .when = {.call = CALL_COMPARE_AND_SWAP, .element_bytes = 1},
        .inject = swap_always,
    },
    {
        .name = "compare-and-swap-low-half",
        .description = "MPI_Compare_and_swap under a lock compares only 32 of 64 bits",
        .when = {.call = CALL_COMPARE_AND_SWAP, .element_bytes = 8, .epoch = EPOCH_PASSIVE},
        .inject = compare_low_half,
    },
    {
        .name = "compare-and-swap-self-claims-success",
        .description = "MPI_Compare_and_swap on oneself under a lock fetches the compare value",
        .when = {.call = CALL_COMPARE_AND_SWAP, .rank = TARGET_SELF, .epoch = EPOCH_PASSIVE},
        .inject = return_compare_value,
    },
    {0},
};
