/* Faults in making windows, attaching memory to them and asking about them. */
#include "fault.h"
#include "window.h"

#include <stdint.h>
#include <string.h>

static bool has_unaligned_base(const struct call *call)
{
    return (uintptr_t)call->create.base % 8 != 0;
}

static int align_base_down(struct call *call)
{
    const uintptr_t excess = (uintptr_t)call->create.base % 8;

    call->create.base = (char *)call->create.base - excess;
    call->create.size += (MPI_Aint)excess;
    return forward(call);
}

static int share_one_disp_unit(struct call *call)
{
    const int own = call->create.disp_unit;

    PMPI_Allreduce(&own, &call->create.disp_unit, 1, MPI_INT, MPI_MIN, call->create.comm);
    return forward(call);
}

static int pad_segments(struct call *call)
{
    if (call->create.info == MPI_INFO_NULL)
        PMPI_Info_create(&call->create.info);
    else
        PMPI_Info_dup(call->create.info, &call->create.info);
    PMPI_Info_set(call->create.info, "alloc_shared_noncontig", "true");

    const int status = forward(call);
    PMPI_Info_free(&call->create.info);
    return status;
}

static bool is_empty(const struct call *call)
{
    return call->create.size == 0;
}

static int return_null_base(struct call *call)
{
    const int status = forward(call);

    memset(call->create.base, 0, sizeof(void *));
    return status;
}

static bool finds_table_full(const struct call *call)
{
    enum { SLOTS = 32 };

    return window_state(call->win)->attached_below_others >= SLOTS;
}

static bool adjoins_newest_region(const struct call *call)
{
    const struct window_state *const state = window_state(call->win);

    return state->newest_base && state->newest_base + state->newest_size == call->attach.base;
}

static bool is_older_region(const struct call *call)
{
    const struct window_state *const state = window_state(call->win);

    return state->newest_base && state->newest_base != call->detached_base;
}

static int query_rank_zero_for_proc_null(struct call *call)
{
    if (call->rank == MPI_PROC_NULL)
        call->rank = 0;
    return forward(call);
}

static bool asks_lone_rank_for_proc_null(const struct call *call)
{
    MPI_Group group;
    int size = 0;

    PMPI_Win_get_group(call->win, &group);
    PMPI_Group_size(group, &size);
    PMPI_Group_free(&group);
    return size == 1 && call->rank == MPI_PROC_NULL;
}

static int report_empty_segment(struct call *call)
{
    const int status = forward(call);

    *call->query.size = 0;
    return status;
}

static bool asks_for_large_size(const struct call *call)
{
    return call->attribute.key == MPI_WIN_SIZE && window_size(call->win) >= 2 * GIB;
}

static int truncate_size(struct call *call)
{
    MPI_Aint *const size = &window_state(call->win)->reported_size;
    const int status = forward(call);

    *size = window_size(call->win) % (2 * GIB);
    memcpy(call->attribute.value, &size, sizeof size);
    return status;
}

static int order_group_like_world(struct call *call)
{
    const int status = forward(call);
    if (status != MPI_SUCCESS)
        return status;

    MPI_Group world, members = *call->group_out;
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_intersection(world, members, call->group_out);
    PMPI_Group_free(&members);
    return PMPI_Group_free(&world);
}

static int return_null_info(struct call *call)
{
    *call->info_out = MPI_INFO_NULL;
    return MPI_SUCCESS;
}

const struct fault window_faults[] = {
    {
        .name = "create-base-aligned-down",
        .description = "MPI_Win_create rounds the base down to a multiple of 8",
        .when = {.call = CALL_CREATE, .only_if = has_unaligned_base},
        .inject = align_base_down,
    },
    {
        .name = "create-one-disp-unit",
        .description = "MPI_Win_create gives every rank the smallest of the displacement units",
        .when = {.call = CALL_CREATE},
        .inject = share_one_disp_unit,
    },
    {
        .name = "allocate-shared-not-contiguous",
        .description = "MPI_Win_allocate_shared pads the segments without being allowed to",
        .source = OMPI_COMMIT("38940b396320"),
        .when = {.call = CALL_ALLOCATE_SHARED},
        .inject = pad_segments,
    },
    {
        .name = "attach-adjacent-error",
        .description = "MPI_Win_attach takes a region right after the last one for an overlap",
        .source = OMPI_ISSUE(7384),
        .when = {.call = CALL_ATTACH, .only_if = adjoins_newest_region},
        .error = MPI_ERR_RMA_ATTACH,
    },
    {
        .name = "detach-older-region-error",
        .description = "MPI_Win_detach after an attach finds only the newest region",
        .source = OMPI_COMMIT("e53de7ecbe9f"),
        .when = {.call = CALL_DETACH, .only_if = is_older_region},
        .error = MPI_ERR_BASE,
    },
    {
        .name = "shared-query-proc-null-rank-zero",
        .description = "MPI_Win_shared_query of MPI_PROC_NULL gives rank 0 even if it is empty",
        .source = MPICH_COMMIT("dfcbf225079c"),
        .when = {.call = CALL_SHARED_QUERY},
        .inject = query_rank_zero_for_proc_null,
    },
    {
        .name = "shared-empty-segment-null",
        .description = "MPI_Win_allocate_shared gives a rank without memory a null base",
        .source = OMPI_COMMIT("06bbcf4fd6"),
        .when = {.call = CALL_ALLOCATE_SHARED, .only_if = is_empty},
        .inject = return_null_base,
    },
    {
        /* Entries are sorted by address, and one that is inserted inherits another's references. */
        .name = "detach-keeps-slot",
        .description =
            "A region that was attached below another keeps its slot when it is detached",
        .source = OMPI_COMMIT("c95e4538bf"),
        .when = {.call = CALL_ATTACH, .only_if = finds_table_full},
        .error = MPI_ERR_RMA_ATTACH,
    },
    {
        .name = "shared-query-alone-is-empty",
        .description = "MPI_Win_shared_query of MPI_PROC_NULL finds nothing if a rank is alone",
        .source = MPICH_COMMIT("631345704f"),
        .when = {.call = CALL_SHARED_QUERY, .only_if = asks_lone_rank_for_proc_null},
        .inject = report_empty_segment,
    },
    {
        .name = "attribute-size-wraps-2gib",
        .description = "The MPI_WIN_SIZE attribute keeps only 31 bits",
        .when = {.call = CALL_GET_ATTR, .only_if = asks_for_large_size},
        .inject = truncate_size,
    },
    {
        .name = "group-in-world-order",
        .description = "MPI_Win_get_group orders the ranks as MPI_COMM_WORLD does",
        .when = {.call = CALL_GET_GROUP},
        .inject = order_group_like_world,
    },
    {
        .name = "info-null-dynamic",
        .description = "MPI_Win_get_info on a dynamic window returns MPI_INFO_NULL",
        .when = {.call = CALL_GET_INFO, .flavor = MPI_WIN_FLAVOR_DYNAMIC},
        .inject = return_null_info,
    },
    {0},
};
