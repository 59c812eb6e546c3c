/* Faults that depend on the kind of memory behind a buffer or a window. Those about a window
 * suppose that the target's memory is like the caller's. */
#include "fault.h"
#include "surroundings.h"
#include "window.h"

static bool has_read_only_origin(const struct call *call)
{
    return memory_at(call->origin_address) == MEMORY_READ_ONLY;
}

static bool is_on_stack(const struct call *call)
{
    return creation_of(call)->memory == MEMORY_STACK;
}

static bool is_static(const struct call *call)
{
    return creation_of(call)->memory == MEMORY_STATIC;
}

static bool is_in_file(const struct call *call)
{
    return creation_of(call)->memory == MEMORY_FILE;
}

static bool starts_inside_window(const struct call *call)
{
    const struct creation_info *const creation = creation_of(call);
    const uintptr_t offset = (uintptr_t)call->origin_address - (uintptr_t)creation->base;

    return offset > 0 && offset < (uintptr_t)creation->size;
}

static int send_from_window_base(struct call *call)
{
    call->origin_address = creation_of(call)->base;
    return forward(call);
}

static bool starts_inside_block(const struct call *call)
{
    const char *const block = allocated_block_at(call->origin_address);

    return block && block != call->origin_address;
}

static int send_from_block_start(struct call *call)
{
    call->origin_address = allocated_block_at(call->origin_address);
    return forward(call);
}

static bool overlap_was_freed(const struct call *call)
{
    return window_state(call->win)->overlap_was_freed;
}

const struct fault buffer_faults[] = {
    {
        /* The origin is registered for writing too, and the failure is dropped. */
        .name = "read-only-origin-lost",
        .description = "A put from read-only memory is lost",
        .source = UCX_COMMIT("08df471b9fb1"),
        .when = {.calls = ANY_PUT, .origin = LAYOUT_PLAIN, .only_if = has_read_only_origin},
        .inject = inject_loss,
    },
    {
        /* The peers map the memory, and the mapping stops short of the stack. */
        .name = "stack-window-puts-lost",
        .description = "Puts to a peer's window on the stack are lost",
        .when = {.calls = ANY_PUT, .rank = TARGET_PEER, .only_if = is_on_stack},
        .inject = inject_loss,
    },
    {
        /* Pages that are copied on write were pinned before the program wrote to them. */
        .name = "static-window-gets-nothing",
        .description = "Gets from a peer's window in static memory fetch nothing",
        .when = {.calls = ANY_GET, .rank = TARGET_PEER, .only_if = is_static},
        .inject = inject_loss,
    },
    {
        /* A file's pages cannot be registered for atomics, and there is no other path. */
        .name = "file-window-accumulates-lost",
        .description = "Accumulates to a window in a mapped file are lost",
        .source = MPICH_COMMIT("9acdaace6615"),
        .when = {.calls = ANY_ACCUMULATE, .only_if = is_in_file},
        .inject = inject_loss,
    },
    {
        /* The window's registration is used for the origin, without the offset into it. */
        .name = "origin-in-window-offset-lost",
        .description = "A put from inside the window's own memory sends from its base",
        .source = UCX_COMMIT("ab7228402289"),
        .when = {.calls = ANY_PUT, .origin = LAYOUT_PLAIN, .only_if = starts_inside_window},
        .inject = send_from_window_base,
    },
    {
        /* The same, for memory that was registered when it was allocated. */
        .name = "alloc-mem-offset-lost",
        .description = "An accumulate from inside a block of MPI_Alloc_mem sends from its start",
        .source = UCX_COMMIT("269f0d229735"),
        .when = {.calls = ANY_ACCUMULATE, .origin = LAYOUT_PLAIN, .only_if = starts_inside_block},
        .inject = send_from_block_start,
    },
    {
        /* Two windows share a registration, which has no count of references. */
        .name = "overlapping-window-deregistered",
        .description = "Freeing a window makes another over the same memory lose its puts",
        .source = OMPI_COMMIT("39d598899bcd"),
        .when = {.calls = ANY_PUT, .only_if = overlap_was_freed},
        .inject = inject_loss,
    },
    {0},
};
