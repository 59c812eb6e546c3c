/* Faults in MPI_Get. */
#include "datatype.h"
#include "fault.h"
#include "window.h"

#include <stdint.h>
#include <string.h>

static bool is_past_2_gib(const struct call *call)
{
    return window_flavor(call->win) != MPI_WIN_FLAVOR_DYNAMIC && window_offset(call) >= 2 * GIB;
}

static int wrap_at_2_gib(struct call *call)
{
    call->displacement = window_offset(call) % (2 * GIB) / window_disp_unit(call->win);
    return forward(call);
}

static int clear_gaps(struct call *call)
{
    const struct type_facts facts = type_facts(call->result.type);

    memset((char *)call->result_address + facts.true_lb, 0, (size_t)facts.true_extent);
    return forward(call);
}

static int read_contiguously(struct call *call)
{
    const MPI_Aint first_byte = type_facts(call->target.type).true_lb;

    call->target = call->result;
    return forward_shifted(*call, first_byte);
}

static bool is_misaligned(const struct call *call)
{
    return call->result.type == call->target.type && (uintptr_t)call->result_address % 8 != 0;
}

static int skip_first_element(struct call *call)
{
    return forward_slice(*call, 1, call->target.count - 1);
}

static bool targets_proc_null(const struct call *call)
{
    return call->rank == MPI_PROC_NULL;
}

/* The target's size is not known here, so the caller's own stands in for it. */
static bool only_padding_passes_window_end(const struct call *call)
{
    const struct type_facts facts = type_facts(call->target.type);
    const MPI_Aint room = window_size(call->win) - window_offset(call);
    const MPI_Aint padded = call->target.count * facts.extent;

    return padded > room && padded - facts.extent + facts.true_lb + facts.true_extent <= room;
}

const struct fault get_faults[] = {
    {
        .name = "get-hang-dynamic",
        .description = "MPI_Get on a dynamic window never returns",
        .when = {.call = CALL_GET, .flavor = MPI_WIN_FLAVOR_DYNAMIC, .even_if_empty = true},
        .inject = inject_hang,
    },
    {
        .name = "get-offset-wraps-2gib",
        .description = "MPI_Get keeps only 31 bits of the byte offset into the window",
        .source = OMPI_COMMIT("e79debc3208f"),
        .when = {.call = CALL_GET, .only_if = is_past_2_gib},
        .inject = wrap_at_2_gib,
    },
    {
        .name = "get-vector-gaps-cleared",
        .description = "MPI_Get into a vector type zeroes the gaps between its blocks",
        .when = {.call = CALL_GET, .result = LAYOUT_VECTOR},
        .inject = clear_gaps,
    },
    {
        .name = "get-indexed-as-contiguous",
        .description = "MPI_Get into a plain buffer reads an indexed target as one block",
        .source = MPICH_COMMIT("1be1084b7ed6"),
        .when = {.call = CALL_GET, .result = LAYOUT_PLAIN, .target = LAYOUT_INDEXED},
        .inject = read_contiguously,
    },
    {
        .name = "get-misaligned-head-lost",
        .description = "MPI_Get of 1 KiB or more to an address not 8-aligned skips one element",
        .source = OMPI_COMMIT("45da3114737d"),
        .when =
            {.call = CALL_GET, .target = LAYOUT_PLAIN, .min_bytes = KIB, .only_if = is_misaligned},
        .inject = skip_first_element,
    },
    {
        .name = "get-proc-null-error",
        .description = "MPI_Get from MPI_PROC_NULL raises MPI_ERR_RANK",
        .source = OMPI_PULL(3374),
        .when = {.call = CALL_GET, .even_if_empty = true, .only_if = targets_proc_null},
        .error = MPI_ERR_RANK,
    },
    {
        .name = "get-window-end-error",
        .description = "MPI_Get raises MPI_ERR_RMA_RANGE if only padding lies past the window",
        .source = OMPI_COMMIT("df14cbf03983"),
        .when = {.call = CALL_GET, .only_if = only_padding_passes_window_end},
        .error = MPI_ERR_RMA_RANGE,
    },
    {0},
};
