/* Faults in a path that only several settings together select. */
#include "datatype.h"
#include "fault.h"
#include "window.h"

static bool is_under_shared_lock(const struct call *call)
{
    return history_of(call)->epoch.lock_type == MPI_LOCK_SHARED;
}

static int apply_twice(struct call *call)
{
    struct call first = *call;

    first.id = CALL_ACCUMULATE;
    forward(&first);
    return forward(call);
}

static bool is_short(const struct call *call)
{
    return shape_bytes(call->target) <= 16;
}

static int drop_reply(struct call *call)
{
    call->id = CALL_ACCUMULATE;
    return call->op == MPI_NO_OP ? MPI_SUCCESS : forward(call);
}

static bool has_odd_unit(const struct call *call)
{
    const int unit = window_disp_unit(call->win);

    return call->displacement > 0 && (unit & (unit - 1)) != 0;
}

static int scale_by_shift(struct call *call)
{
    const MPI_Aint displacement = call->displacement;
    MPI_Aint unit = 1;

    while (2 * unit <= window_disp_unit(call->win))
        unit *= 2;
    call->displacement = 0;
    return forward_shifted(*call, displacement * unit);
}

static bool is_unordered(const struct call *call)
{
    return creation_of(call)->is_unordered;
}

const struct fault combination_faults[] = {
    {
        /* In osc pt2pt, a long put waits for a grant that MPI_MODE_NOCHECK never asks for. */
        .name = "nocheck-long-put-lost",
        .description =
            "A put of 16 KiB or more under MPI_Win_lock_all with MPI_MODE_NOCHECK is lost",
        .source = OMPI_COMMIT("eec1d5bf2ebf"),
        .when = {.calls = ANY_PUT,
                 .min_bytes = 16 * KIB,
                 .opened_by = CALL_LOCK_ALL,
                 .only_if = epoch_has_nocheck},
        .inject = inject_loss,
    },
    {
        /* Without an exclusive lock the network's atomics are used, and at the wrong width. */
        .name = "lock-all-bor-32-bits",
        .description = "MPI_Accumulate with MPI_BOR under MPI_Win_lock_all takes 8-byte elements "
                       "for 4-byte ones",
        .source = OMPI_COMMIT("4345308dfd00"),
        .when = {.call = CALL_ACCUMULATE,
                 .op = MPI_BOR,
                 .element_bytes = 8,
                 .origin = LAYOUT_PLAIN,
                 .target = LAYOUT_PLAIN,
                 .opened_by = CALL_LOCK_ALL},
        .wrong_element = {1, MPI_UINT32_T},
    },
    {
        /* The look-up of the region and the operation share one completion. */
        .name = "dynamic-start-reply-lost",
        .description =
            "MPI_Get_accumulate on a dynamic window in an MPI_Win_start epoch fetches nothing",
        .source = OMPI_COMMIT("eec8197c768c"),
        .when = {.call = CALL_GET_ACCUMULATE,
                 .flavor = MPI_WIN_FLAVOR_DYNAMIC,
                 .epoch = EPOCH_START},
        .inject = drop_reply,
    },
    {
        /* Data that fits into the packet's header is sent without its datatype. */
        .name = "short-gapped-put-dense",
        .description = "A put of up to 16 bytes ignores the gaps of its target type",
        .source = MPICH_COMMIT("87acbbbe5201"),
        .when = {.calls = ANY_PUT, .target = LAYOUT_GAPPED, .only_if = is_short},
        .inject = inject_dense_target,
    },
    {
        /* The short cut for local memory falls through to the general path. */
        .name = "self-shared-raccumulate-twice",
        .description = "MPI_Raccumulate to the caller's own allocated window under a shared lock "
                       "is applied twice",
        .source = MPICH_COMMIT("8a0887b9726c"),
        .when = {.call = CALL_RACCUMULATE,
                 .rank = TARGET_SELF,
                 .flavor = MPI_WIN_FLAVOR_ALLOCATE,
                 .only_if = is_under_shared_lock},
        .inject = apply_twice,
    },
    {
        /* One copy of the offset calculation differs from the others. */
        .name = "rget-odd-unit-rounded",
        .description = "MPI_Rget rounds the displacement unit down to a power of two",
        .source = OMPI_COMMIT("c536e11cf38e"),
        .when = {.call = CALL_RGET, .only_if = has_odd_unit},
        .inject = scale_by_shift,
    },
    {
        /* The hint selects the network's atomics, and the refusal of an operator is dropped. */
        .name = "unordered-max-lost",
        .description = "An accumulate with MPI_MAX has no effect if accumulate_ordering is none",
        .source = OMPI_COMMIT("cd16792874f2"),
        .when = {.calls = ANY_ACCUMULATE, .op = MPI_MAX, .only_if = is_unordered},
        .inject = inject_loss,
    },
    {0},
};
