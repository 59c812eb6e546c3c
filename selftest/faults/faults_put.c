/* Faults in MPI_Put. */
#include "datatype.h"
#include "fault.h"
#include "window.h"

#define FRAGMENT_BYTES (64 * KIB)

static bool has_same_types(const struct call *call)
{
    return call->origin.type == call->target.type;
}

static int lose_partial_fragment(struct call *call)
{
    const int per_fragment = (int)(FRAGMENT_BYTES / type_facts(call->target.type).size);

    return forward_slice(*call, 0, call->target.count - call->target.count % per_fragment);
}

static bool ends_inside_word(const struct call *call)
{
    return shape_bytes(call->target) % 4 == 3;
}

static int pad_to_word(struct call *call)
{
    static const unsigned char zero = 0;
    struct call padding = *call;

    padding.origin_address = &zero;
    padding.origin = padding.target = (struct shape){1, MPI_BYTE};
    forward_shifted(padding, shape_bytes(call->target));
    return forward(call);
}

/* On a dynamic window the lower bound can be an address, and dropping it would be a crash. */
static bool has_target_lower_bound(const struct call *call)
{
    return type_facts(call->target.type).true_lb > 0 &&
           window_flavor(call->win) != MPI_WIN_FLAVOR_DYNAMIC;
}

static int ignore_target_lower_bound(struct call *call)
{
    return forward_shifted(*call, -type_facts(call->target.type).true_lb);
}

static int step_by_true_extent(struct call *call)
{
    const struct type_facts facts = type_facts(call->origin.type);

    PMPI_Type_create_resized(call->origin.type, facts.true_lb, facts.true_extent,
                             &call->origin.type);
    PMPI_Type_commit(&call->origin.type);

    const int status = forward(call);
    PMPI_Type_free(&call->origin.type);
    return status;
}

static bool is_past_4_gib(const struct call *call)
{
    return window_flavor(call->win) != MPI_WIN_FLAVOR_DYNAMIC && window_offset(call) >= 4 * GIB;
}

static int wrap_at_4_gib(struct call *call)
{
    call->displacement = window_offset(call) % (4 * GIB) / window_disp_unit(call->win);
    return forward(call);
}

static bool has_zero_count(const struct call *call)
{
    return call->origin.count == 0;
}

const struct fault put_faults[] = {
    {
        .name = "put-large-tail-lost",
        .description = "MPI_Put of more than 64 KiB loses its last, partial 64 KiB fragment",
        .when = {.call = CALL_PUT,
                 .target = LAYOUT_PLAIN,
                 .min_bytes = FRAGMENT_BYTES + 1,
                 .only_if = has_same_types},
        .inject = lose_partial_fragment,
    },
    {
        .name = "put-odd-length-overrun",
        .description = "MPI_Put of 4n+3 bytes also zeroes the next byte at the target",
        .when = {.call = CALL_PUT, .target = LAYOUT_PLAIN, .only_if = ends_inside_word},
        .inject = pad_to_word,
    },
    {
        .name = "put-target-lower-bound",
        .description = "MPI_Put ignores a positive true lower bound of the target type",
        .source = OMPI_COMMIT("05f86b5df7ca"),
        .when = {.call = CALL_PUT, .only_if = has_target_lower_bound},
        .inject = ignore_target_lower_bound,
    },
    {
        .name = "put-resized-origin",
        .description = "MPI_Put steps through a resized origin type by its true extent",
        .source = OMPI_PULL(3599),
        .when = {.call = CALL_PUT, .origin = LAYOUT_RESIZED},
        .inject = step_by_true_extent,
    },
    {
        .name = "put-offset-wraps-4gib",
        .description = "MPI_Put keeps only 32 bits of the byte offset into the window",
        .source = OMPI_COMMIT("e79debc3208f"),
        .when = {.call = CALL_PUT, .only_if = is_past_4_gib},
        .inject = wrap_at_4_gib,
    },
    {
        .name = "put-zero-count-error",
        .description = "MPI_Put of no elements raises MPI_ERR_COUNT",
        .source = MPICH_COMMIT("057bb8be6bc9"),
        .when = {.call = CALL_PUT, .even_if_empty = true, .only_if = has_zero_count},
        .error = MPI_ERR_COUNT,
    },
    {
        .name = "put-self-start-lost",
        .description = "MPI_Put to the caller's own rank is lost in an MPI_Win_start epoch",
        .source = OMPI_COMMIT("fe05fcc11a5f"),
        .when = {.call = CALL_PUT, .rank = TARGET_SELF, .epoch = EPOCH_START},
        .inject = inject_loss,
    },
    {0},
};
