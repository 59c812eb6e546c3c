#include "support/api/transfer.h"

#include "support/api/access.h"
#include "support/api/buffer.h"
#include "support/runtime/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TARGET_GAP = 0xc3 };

/* A target's memory has a slot for each origin, so that no two accesses conflict. */
struct rc_slots {
    struct rc_image image;
    size_t lead; /* bytes before the image in a slot */
    size_t stride;
    size_t bytes;
};

static size_t round_up(size_t bytes)
{
    return (bytes + RC_SLOT_GRANULE - 1) / RC_SLOT_GRANULE * RC_SLOT_GRANULE;
}

static struct rc_slots slots_of(const struct rc_transfer *t, int ranks)
{
    struct rc_slots slots = {.image = rc_image_of(t, RC_TARGET_SIDE, t->target_layout, TARGET_GAP)};
    const size_t margin = t->tight ? 0 : RC_SLOT_GRANULE;
    const size_t anchor = (size_t)slots.image.anchor;
    const size_t count = t->target == &rc_targets[RC_ALL] ? (size_t)ranks : 1;

    slots.lead = margin + round_up(anchor) - anchor;
    slots.stride = round_up(slots.lead + slots.image.bytes);
    slots.bytes = (count - 1) * slots.stride + slots.lead + slots.image.bytes + margin;
    return slots;
}

size_t rc_transfer_bytes(const struct rc_transfer *transfer, int ranks)
{
    return transfer->offset + slots_of(transfer, ranks).bytes;
}

/* Slot i belongs to origin i of the epoch, for which this rank is the target with the same index.
 */
static size_t image_offset(const struct rc_transfer_run *run, int slot)
{
    return (size_t)slot * run->slots->stride + run->slots->lead;
}

/* The offset in the target's window that a call is given. */
static size_t anchor_offset(const struct rc_transfer_run *run, int slot)
{
    return run->transfer.offset + image_offset(run, slot) + (size_t)run->slots->image.anchor;
}

static void fill_window(struct rc_transfer_run *run)
{
    const struct rc_window *window = run->epoch.window;

    memset(run->copy, TARGET_GAP, run->slots->bytes);
    for (int i = 0; i < run->epoch.count; i++) {
        run->incoming[i] =
            rc_data_make(&run->transfer, rc_epoch_origin(&run->epoch, i), window->rank);
        rc_image_fill(&run->slots->image, run->copy + image_offset(run, i), run->incoming[i].old,
                      run->incoming[i].period);
    }
    rc_window_store(window, run->transfer.sync, run->transfer.offset, run->copy, run->slots->bytes);
}

static void report_element(const struct rc_transfer_run *run, int slot, const char *check,
                           struct rc_difference d)
{
    const struct rc_transfer *t = &run->transfer;
    const struct rc_data *data = &run->incoming[slot];
    const size_t at = d.index % data->period * t->type->extent;
    char action[sizeof(struct rc_text) + 16];

    if (t->call->effect == RC_SWAPS)
        snprintf(action, sizeof action, "SWAP if %s for", rc_data_text(t, data->compare + at).text);
    else
        snprintf(action, sizeof action, "%s", t->op->symbol);
    rc_fail("wrong", check, "element %zu of %zu: %s %s %s from rank %d should store %s, found %s",
            d.index, t->count, rc_data_text(t, data->old + at).text, action,
            rc_data_text(t, data->operand + at).text, rc_epoch_origin(&run->epoch, slot),
            rc_data_text(t, data->stored + at).text,
            rc_data_text(t, run->copy + image_offset(run, slot) + d.offset).text);
}

static void check_slot(const struct rc_transfer_run *run, int slot, const char *check)
{
    const struct rc_data *data = &run->incoming[slot];
    const struct rc_difference d = rc_image_compare(
        &run->slots->image, run->copy + image_offset(run, slot), data->stored, data->period);

    if (d.where == RC_IN_ELEMENT)
        report_element(run, slot, check, d);
    RC_CHECK(rc_gap_check(&run->transfer, check), !d.in_gap,
             "byte %zu of the target is in a gap, and was overwritten", d.gap_offset);
}

static void check_margins(const struct rc_transfer_run *run)
{
    size_t offset = 0;

    for (int slot = 0; slot <= run->epoch.count; slot++) {
        const size_t end = slot < run->epoch.count ? image_offset(run, slot) : run->slots->bytes;
        for (; offset < end; offset++)
            if (run->copy[offset] != TARGET_GAP)
                rc_fail("wrong", "stray",
                        "window byte %zu is outside the target buffer, and was overwritten",
                        run->transfer.offset + offset);
        offset += run->slots->image.bytes;
    }
}

static void check_window(const struct rc_transfer_run *run)
{
    const struct rc_window *window = run->epoch.window;

    rc_window_load(window, run->transfer.sync, run->transfer.offset, run->copy, run->slots->bytes);
    check_margins(run);
    for (int slot = 0; slot < run->epoch.count; slot++)
        check_slot(run, slot, "target");
    if (window->block)
        rc_guards_check(window->base, window->bytes, "window");
}

/* The barrier tells the owner that its origins have flushed; it completes nothing itself. */
static void check_inside_epoch(const struct rc_transfer_run *run, int first_slot, int count)
{
    const struct rc_window *window = run->epoch.window;

    RC_MPI(MPI_Barrier(window->comm));
    RC_MPI(MPI_Win_sync(window->win));
    memcpy(run->copy, window->base + run->transfer.offset, run->slots->bytes);
    for (int slot = first_slot; slot < first_slot + count; slot++)
        check_slot(run, slot, "completion");
    RC_MPI(MPI_Barrier(window->comm));
}

static void run_step(const struct rc_transfer_run *run, const struct rc_epoch *step)
{
    const struct rc_transfer *t = &run->transfer;
    const int first_slot = step->first - run->epoch.first;
    const size_t calls = rc_access_call_count(t);
    const int request_count = step->count * (int)calls;
    struct rc_access *accesses = rc_alloc((size_t)step->count, sizeof *accesses);
    MPI_Request *requests = rc_alloc((size_t)request_count, sizeof(MPI_Request));

    for (int i = 0; i < step->count; i++)
        accesses[i] = rc_access_prepare(t, step->window->rank, rc_epoch_target(step, i));
    rc_epoch_open(step);
    for (int i = 0; i < step->count; i++)
        rc_access_issue(&accesses[i], step->window, anchor_offset(run, first_slot + i),
                        requests + (size_t)i * calls);
    if (t->completion) {
        t->completion->complete(step, request_count, requests);
        for (int i = 0; i < step->count; i++)
            rc_access_check_and_reuse(&accesses[i]);
        if (t->completion->remote)
            check_inside_epoch(run, first_slot, step->count);
    }
    for (int i = 0; t->call->has_request && i < request_count; i++)
        RC_MPI(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
    rc_epoch_close(step);
    for (int i = 0; i < step->count; i++) {
        if (!t->completion)
            rc_access_check_and_reuse(&accesses[i]);
        rc_access_release(&accesses[i]);
    }
    free(requests);
    free(accesses);
}

static struct rc_transfer_run *new_run(const struct rc_transfer *transfer,
                                       const struct rc_window *window)
{
    const struct rc_case mode = {.sync = transfer->sync, .target = transfer->target};
    struct rc_transfer_run *run = rc_alloc(1, sizeof *run);

    run->transfer = *transfer;
    run->epoch = rc_epoch_of(&mode, window);
    run->slots = rc_alloc(1, sizeof *run->slots);
    *run->slots = slots_of(&run->transfer, window->size);
    run->incoming = rc_alloc((size_t)run->epoch.count, sizeof *run->incoming);
    run->copy = rc_alloc(run->slots->bytes, 1);
    return run;
}

static void free_run(struct rc_transfer_run *run)
{
    for (int i = 0; i < run->epoch.count; i++)
        rc_data_free(&run->incoming[i]);
    free(run->incoming);
    free(run->copy);
    free(run->slots);
    free(run->access);
    free(run);
}

void rc_transfer_check(const struct rc_transfer *transfer, const struct rc_window *window)
{
    struct rc_transfer_run *run = new_run(transfer, window);

    fill_window(run);
    for (int i = 0; i < rc_epoch_steps(&run->epoch); i++) {
        const struct rc_epoch step = rc_epoch_step(&run->epoch, i);
        run_step(run, &step);
    }
    check_window(run);
    free_run(run);
}

/* The local buffers may lie in the window, where stores need a synchronisation before RMA calls may
 * use them. Filling the window does that synchronisation, so the buffers are filled first. */
struct rc_transfer_run *rc_transfer_begin(const struct rc_transfer *transfer,
                                          const struct rc_window *window)
{
    struct rc_transfer_run *run = new_run(transfer, window);

    if (transfer->target == &rc_targets[RC_ALL])
        rc_die("a transfer in steps has one target");
    run->access = rc_alloc(1, sizeof *run->access);
    *run->access = rc_access_prepare(&run->transfer, window->rank, rc_epoch_target(&run->epoch, 0));
    fill_window(run);
    return run;
}

struct rc_operation rc_transfer_operation(const struct rc_transfer_run *run, size_t number)
{
    return rc_access_operation(run->access, run->epoch.window, anchor_offset(run, 0), number);
}

void rc_transfer_call(const struct rc_transfer_run *run)
{
    const struct rc_operation operation = rc_transfer_operation(run, 0);
    rc_call_and_wait(run->transfer.call, &operation);
}

void rc_transfer_check_local(const struct rc_transfer_run *run)
{
    rc_access_check(run->access);
}

void rc_transfer_end(struct rc_transfer_run *run)
{
    rc_access_check(run->access);
    check_window(run);
    rc_access_release(run->access);
    free_run(run);
}

void rc_transfer_end_with(struct rc_transfer_run *run, const struct rc_operation *operation)
{
    rc_epoch_open(&run->epoch);
    rc_call_and_wait(run->transfer.call, operation);
    rc_epoch_close(&run->epoch);
    rc_transfer_end(run);
}
