#include "support/api/access.h"

#include "support/api/buffer.h"
#include "support/runtime/check.h"

#include <string.h>

/* The gaps of each buffer have another value, or copying one buffer's gap to another would go
 * unseen. */
enum { ORIGIN_GAP = 0xa1, RESULT_GAP = 0xb2, REUSED = 0x5e };

static struct rc_local new_local(const struct rc_transfer *transfer, enum rc_side_index side,
                                 const struct rc_layout *layout, void *own)
{
    const unsigned char gap = side == RC_RESULT_SIDE ? RESULT_GAP : ORIGIN_GAP;
    struct rc_local local = {.image = rc_image_of(transfer, side, layout, gap), .memory = own};

    if (own)
        return local;
    local.allocated = true;
    local.skew = transfer->skew;
    local.memory = memset(rc_buffer_new(local.skew + local.image.bytes), gap, local.skew);
    local.memory += local.skew;
    return local;
}

struct rc_access rc_access_prepare(const struct rc_transfer *transfer, int rank, int target)
{
    struct rc_access a = {transfer, target, .data = rc_data_make(transfer, rank, target)};

    if (transfer->call->effect != RC_READS) {
        a.origin = new_local(transfer, RC_ORIGIN_SIDE, transfer->origin_layout, transfer->origin);
        rc_image_fill(&a.origin.image, a.origin.memory, a.data.operand, a.data.period);
    }
    if (transfer->call->fetches) {
        a.result = new_local(transfer, RC_RESULT_SIDE, transfer->result_layout, transfer->result);
        memset(a.result.memory, RESULT_GAP, a.result.image.bytes);
    }
    if (transfer->call->effect == RC_SWAPS) {
        a.compare = new_local(transfer, RC_ORIGIN_SIDE, NULL, transfer->compare);
        rc_image_fill(&a.compare.image, a.compare.memory, a.data.compare, a.data.period);
    }
    return a;
}

static size_t single_count(const struct rc_transfer *transfer)
{
    return transfer->call->one_element ? transfer->count : transfer->singles;
}

size_t rc_access_call_count(const struct rc_transfer *transfer)
{
    if (transfer->values)
        return transfer->count / transfer->repeats;
    const size_t singles = single_count(transfer);
    const bool has_long_call =
        singles < transfer->count || (singles == 0 && !transfer->call->one_element);
    return singles + has_long_call;
}

static struct rc_side describe(struct rc_access *a, const struct rc_layout *layout, void *address,
                               size_t count)
{
    if (!layout || !layout->recipe)
        return (struct rc_side){address, (MPI_Count)count, a->transfer->type->mpi};

    struct rc_shape shape = rc_layout_build(layout, a->transfer->type, (int)count);
    if (layout->absolute)
        shape = rc_shape_at_address(shape, address);
    RC_MPI(MPI_Type_commit(&shape.type));
    if (!layout->freed_at_once)
        a->derived[a->derived_count++] = shape.type;
    return (struct rc_side){layout->absolute ? MPI_BOTTOM : address, shape.count, shape.type};
}

static struct rc_side describe_local(struct rc_access *a, const struct rc_local *local,
                                     size_t first, size_t count)
{
    if (!local->memory)
        return (struct rc_side){NULL, 0, a->transfer->type->mpi};
    unsigned char *address =
        local->memory + local->image.anchor + first * a->transfer->type->extent;
    return describe(a, local->image.layout, address, count);
}

/* A library that releases a datatype while a call still uses it may get away with that as long as
 * the memory is unchanged. So after freeing the type, we make one of another shape to overwrite
 * it. */
static void free_if_asked(const struct rc_layout *layout, struct rc_side *side)
{
    MPI_Datatype other;

    if (!layout || !layout->freed_at_once)
        return;
    RC_MPI(MPI_Type_free(&side->type));
    RC_MPI(MPI_Type_vector(3, 2, 5, MPI_SHORT, &other));
    RC_MPI(MPI_Type_commit(&other));
    RC_MPI(MPI_Type_free(&other));
}

struct rc_operation rc_access_operation(struct rc_access *access, const struct rc_window *window,
                                        size_t offset, size_t number)
{
    const struct rc_transfer *t = access->transfer;
    size_t first = number;
    size_t count = number < single_count(t) ? 1 : t->count - first;

    if (t->values) {
        first = number * t->repeats;
        count = t->repeats;
    }
    struct rc_operation operation = {
        .compare = describe_local(access, &access->compare, first, count).address,
        .rank = access->target,
        .displacement = rc_displacement(window, access->target, offset + first * t->type->extent),
        .op = t->op->mpi,
        .win = window->win,
    };
    operation.origin = describe_local(access, &access->origin, first, count);
    operation.result = describe_local(access, &access->result, first, count);
    operation.target = describe(access, t->target_layout, NULL, count);
    return operation;
}

void rc_access_issue(struct rc_access *access, const struct rc_window *window, size_t offset,
                     MPI_Request *requests)
{
    const struct rc_transfer *t = access->transfer;

    for (size_t i = 0; i < rc_access_call_count(t); i++) {
        struct rc_operation operation = rc_access_operation(access, window, offset, i);
        if (!t->call->issue(&operation, &requests[i]))
            requests[i] = MPI_REQUEST_NULL;
        free_if_asked(access->origin.image.layout, &operation.origin);
        free_if_asked(access->result.image.layout, &operation.result);
        free_if_asked(t->target_layout, &operation.target);
    }
}

static void check_result(const struct rc_access *a)
{
    const struct rc_type *type = a->transfer->type;
    const struct rc_difference d =
        rc_image_compare(&a->result.image, a->result.memory, a->data.old, a->data.period);

    if (d.where == RC_IN_ELEMENT)
        rc_fail(
            "wrong", "result", "element %zu of %zu: %s from rank %d should fetch %s, found %s",
            d.index, a->transfer->count, a->transfer->call->name, a->target,
            rc_data_text(a->transfer, a->data.old + d.index % a->data.period * type->extent).text,
            rc_data_text(a->transfer, a->result.memory + d.offset).text);
    RC_CHECK(rc_gap_check(a->transfer, "result"), !d.in_gap,
             "byte %zu of the result is in a gap, and was overwritten", d.gap_offset);
}

static void check_unchanged(const struct rc_access *a, const struct rc_local *local,
                            const unsigned char *packed)
{
    const struct rc_difference d =
        rc_image_compare(&local->image, local->memory, packed, a->data.period);
    RC_CHECK("origin", d.where == RC_SAME,
             "%s changed byte %zu of a buffer that it should only read", a->transfer->call->name,
             d.where == RC_IN_GAP ? d.gap_offset : d.offset);
}

void rc_access_check(const struct rc_access *access)
{
    if (access->result.memory)
        check_result(access);
    if (access->compare.memory)
        check_unchanged(access, &access->compare, access->data.compare);
    if (access->origin.memory)
        check_unchanged(access, &access->origin, access->data.operand);
}

void rc_access_check_and_reuse(struct rc_access *access)
{
    rc_access_check(access);
    if (access->origin.memory)
        memset(access->origin.memory, REUSED, access->origin.image.bytes);
}

static void free_local(struct rc_local *local, const char *role)
{
    if (!local->allocated)
        return;
    for (size_t i = 1; i <= local->skew; i++)
        if (*(local->memory - i) != local->image.gap)
            rc_fail("wrong", "overrun", "byte %zu before the %s was overwritten", i, role);
    rc_buffer_free(local->memory - local->skew, local->skew + local->image.bytes, role);
}

void rc_access_release(struct rc_access *access)
{
    for (int i = 0; i < access->derived_count; i++)
        RC_MPI(MPI_Type_free(&access->derived[i]));
    free_local(&access->origin, "origin buffer");
    free_local(&access->result, "result buffer");
    free_local(&access->compare, "compare buffer");
    rc_data_free(&access->data);
}
