/* Faults of counters, pools and caches, and resources other than the heap that are never returned.
 */
#include "datatype.h"
#include "fault.h"
#include "window.h"

#include <fcntl.h>
#include <sys/mman.h>

enum {
    REQUEST_POOL = 255,
    OPERATION_POOL = 16384,
    WINDOW_KEYS = 256,
    CONTEXT_IDS = 2048,
    REGION_TABLE = 32
};

static bool exceeds_operation_pool(const struct call *call)
{
    return history_of(call)->unflushed_operations >= OPERATION_POOL;
}

static bool exceeds_request_pool(const struct call *call)
{
    return history_of(call)->unflushed_requests >= REQUEST_POOL;
}

static bool fence_count_has_wrapped(const struct call *call)
{
    return history_of(call)->fences > UINT8_MAX;
}

static bool lock_count_has_wrapped(const struct call *call)
{
    return history_of(call)->locks > UINT16_MAX;
}

static bool exceeds_window_keys(const struct call *call)
{
    return creation_of(call)->alive_before >= WINDOW_KEYS;
}

static bool exceeds_context_ids(const struct call *call)
{
    return creation_of(call)->made_before >= CONTEXT_IDS;
}

static bool has_reborn_type(const struct call *call)
{
    const struct history *const history = history_of(call);
    const struct type_facts now = type_facts(call->target.type), old = history->last_put_facts;

    return call->target.type == history->last_put_type && now.size == old.size &&
           now.true_extent != old.true_extent;
}

/* These three suppose that the target has done to its window what the caller has. */
static bool is_past_previous_window(const struct call *call)
{
    const MPI_Aint previous_size = creation_of(call)->previous_size;

    return previous_size > 0 && window_offset(call) + shape_bytes(call->target) > previous_size;
}

static bool regions_were_exchanged(const struct call *call)
{
    const struct history *const history = history_of(call);

    return history->last_operation.id && history->attached_since_operation > 0 &&
           history->attached_since_operation == history->detached_since_operation;
}

static bool exceeds_region_table(const struct call *call)
{
    return history_of(call)->regions > REGION_TABLE;
}

static int leak_descriptor(struct call *call)
{
    (void)open("/dev/null", O_RDONLY | O_CLOEXEC);
    return forward(call);
}

static int leak_mapping(struct call *call)
{
    (void)mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return forward(call);
}

static int leak_result_type(struct call *call)
{
    PMPI_Type_dup(call->result.type, &call->result.type);
    return forward(call);
}

const struct fault history_faults[] = {
    {
        /* ch3's pool of operations has this size, and the tags of osc pt2pt wrap there. */
        .name = "operation-pool-overflows",
        .description = "A get is lost if 16,384 operations are unflushed",
        .source = MPICH_COMMIT("7b1a5e2dfd69"),
        .when = {.call = CALL_GET, .only_if = exceeds_operation_pool},
        .inject = inject_loss,
    },
    {
        /* Each request holds a reference to the endpoint, which counts them in 8 bits. */
        .name = "request-count-8-bits",
        .description = "MPI_Rget_accumulate does nothing if 255 requests were made since a flush",
        .source = OMPI_COMMIT("242336aa93a9"),
        .when = {.call = CALL_RGET_ACCUMULATE, .only_if = exceeds_request_pool},
        .inject = inject_loss,
    },
    {
        /* The packet has 8 bits for the epoch, and the target compares them with its full count. */
        .name = "fence-count-8-bits",
        .description = "From a window's 256th fence on, accumulates are dropped as stale",
        .source = OMPI_COMMIT("29b435a5a427"),
        .needs_history = true,
        .when = {.call = CALL_ACCUMULATE, .epoch = EPOCH_FENCE, .only_if = fence_count_has_wrapped},
        .inject = inject_loss,
    },
    {
        /* The same, for the serial number of a lock. */
        .name = "lock-count-16-bits",
        .description =
            "From a window's 65,536th lock on, puts and accumulates are dropped as stale",
        .needs_history = true,
        .when = {.calls = ANY_PUT | ANY_ACCUMULATE,
                 .epoch = EPOCH_PASSIVE,
                 .only_if = lock_count_has_wrapped},
        .inject = inject_loss,
    },
    {
        /* The key of a memory region has 8 bits for the window. */
        .name = "window-keys-collide",
        .description = "Puts are lost on a window that was made while 256 others were alive",
        .source = MPICH_COMMIT("8c949d86563f"),
        .when = {.calls = ANY_PUT, .only_if = exceeds_window_keys},
        .inject = inject_loss,
    },
    {
        /* MPI_Win_free does not return the window's number, of which there are as many as MPICH has
         * context ids. */
        .name = "window-ids-never-return",
        .description = "Puts are lost on all windows of a process after its 2,048th",
        .source = MPICH_COMMIT("be3ad560a316"),
        .needs_history = true,
        .when = {.calls = ANY_PUT, .only_if = exceeds_context_ids},
        .inject = inject_loss,
    },
    {
        /* The flattened type is cached by handle and size, and MPI_Type_free does not evict it. */
        .name = "type-cache-outlives-type",
        .description =
            "A put misplaces data if its target type has the handle and size of a freed one",
        .needs_history = true,
        .when = {.call = CALL_PUT, .target = LAYOUT_GAPPED, .only_if = has_reborn_type},
        .inject = inject_dense_target,
    },
    {
        /* The cache of registrations is searched by address, without the length. */
        .name = "registration-keeps-old-size",
        .description =
            "A window at the address of a smaller, freed one loses puts past the old end",
        .source = UCX_COMMIT("778d47b0a10e"),
        .needs_history = true,
        .when = {.calls = ANY_PUT, .only_if = is_past_previous_window},
        .inject = inject_loss,
    },
    {
        /* The origin reads the target's table of regions again only if their number has changed. */
        .name = "region-cache-by-count",
        .description = "The first put after as many attaches as detaches is lost",
        .source = OMPI_COMMIT("e53de7ecbe9f"),
        .needs_history = true,
        .when = {.calls = ANY_PUT, .rank = TARGET_PEER, .only_if = regions_were_exchanged},
        .inject = inject_loss,
    },
    {
        /* The origin's copy of that table is shorter than the target's. */
        .name = "region-table-too-short",
        .description = "Gets fetch nothing while more than 32 regions are attached",
        .source = OMPI_COMMIT("6233e0d576a6"),
        .when = {.calls = ANY_GET, .only_if = exceeds_region_table},
        .inject = inject_loss,
    },
    {
        /* The file behind the segment is never closed. */
        .name = "shared-window-leaks-descriptor",
        .description = "Each MPI_Win_allocate_shared leaves a file descriptor open",
        .source = OMPI_COMMIT("925af4706c89"),
        .when = {.call = CALL_ALLOCATE_SHARED},
        .inject = leak_descriptor,
    },
    {
        /* The region's key is never released, and over shared memory a key is a mapping. */
        .name = "attach-leaks-mapping",
        .description = "Each MPI_Win_attach leaves a page mapped",
        .source = OMPI_COMMIT("19afd1842596"),
        .when = {.call = CALL_ATTACH},
        .inject = leak_mapping,
    },
    {
        /* The reply keeps its reference to the type. */
        .name = "get-accumulate-leaks-type",
        .description = "Each MPI_Get_accumulate into a type with gaps leaks a datatype",
        .source = MPICH_COMMIT("3e8351f4d00e"),
        .needs_valgrind = true,
        .when = {.call = CALL_GET_ACCUMULATE, .result = LAYOUT_GAPPED},
        .inject = leak_result_type,
    },
    {0},
};
