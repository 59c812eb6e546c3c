#include "support/api/transfer.h"

#include "support/api/access.h"
#include "support/api/buffer.h"
#include "support/runtime/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TARGET_GAP = 0xc3 };

/* A target's memory has a slot for each origin, so that no two accesses conflict. */
struct slots {
    struct rc_image image;
    size_t lead; /* bytes before the image in a slot */
    size_t stride;
    size_t bytes;
};

static size_t round_up(size_t bytes)
{
    return (bytes + RC_SLOT_GRANULE - 1) / RC_SLOT_GRANULE * RC_SLOT_GRANULE;
}

static struct slots slots_of(const struct rc_transfer *t, int ranks)
{
    struct slots slots = {.image = rc_image_of(t, t->target_layout, TARGET_GAP)};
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

/* One rank's part in a transfer. Slot i belongs to origin i of the epoch, and is reached by the
 * access with the same index on that rank. */
struct state {
    const struct rc_transfer *transfer;
    struct rc_epoch epoch;
    struct slots slots;
    struct rc_data *incoming;
    unsigned char *copy; /* of this rank's slots */
};

static size_t image_offset(const struct state *s, int slot)
{
    return (size_t)slot * s->slots.stride + s->slots.lead;
}

static void fill_window(struct state *s)
{
    const struct rc_window *window = s->epoch.window;

    memset(s->copy, TARGET_GAP, s->slots.bytes);
    for (int i = 0; i < s->epoch.count; i++) {
        s->incoming[i] = rc_data_make(s->transfer, rc_epoch_origin(&s->epoch, i), window->rank);
        rc_image_draw(&s->slots.image, s->copy + image_offset(s, i), s->incoming[i].old,
                      s->incoming[i].period);
    }
    rc_window_store(window, s->transfer->sync, s->transfer->offset, s->copy, s->slots.bytes);
}

static void report_element(const struct state *s, int slot, const char *check,
                           struct rc_difference d)
{
    const struct rc_transfer *t = s->transfer;
    const struct rc_data *data = &s->incoming[slot];
    const size_t at = d.index % data->period * t->type->extent;
    char action[sizeof(struct rc_text) + 16];

    if (t->call->effect == RC_SWAPS)
        snprintf(action, sizeof action, "SWAP if %s for",
                 rc_element_text(t->type, data->compare + at).text);
    else
        snprintf(action, sizeof action, "%s", t->op->symbol);
    rc_fail("wrong", check, "element %zu of %zu: %s %s %s from rank %d should store %s, found %s",
            d.index, t->count, rc_element_text(t->type, data->old + at).text, action,
            rc_element_text(t->type, data->operand + at).text, rc_epoch_origin(&s->epoch, slot),
            rc_element_text(t->type, data->stored + at).text,
            rc_element_text(t->type, s->copy + image_offset(s, slot) + d.offset).text);
}

static void check_slot(const struct state *s, int slot, const char *check)
{
    const struct rc_data *data = &s->incoming[slot];
    const struct rc_difference d = rc_image_compare(
        &s->slots.image, s->copy + image_offset(s, slot), data->stored, data->period);

    if (d.where == RC_IN_ELEMENT)
        report_element(s, slot, check, d);
    RC_CHECK("gap", !d.in_gap, "byte %zu of the target is in a gap, and was overwritten",
             d.gap_offset);
}

static void check_margins(const struct state *s)
{
    size_t offset = 0;

    for (int slot = 0; slot <= s->epoch.count; slot++) {
        const size_t end = slot < s->epoch.count ? image_offset(s, slot) : s->slots.bytes;
        for (; offset < end; offset++)
            if (s->copy[offset] != TARGET_GAP)
                rc_fail("wrong", "stray",
                        "window byte %zu is outside the target buffer, and was overwritten",
                        s->transfer->offset + offset);
        offset += s->slots.image.bytes;
    }
}

static void check_window(const struct state *s)
{
    const struct rc_window *window = s->epoch.window;

    rc_window_load(window, s->transfer->sync, s->transfer->offset, s->copy, s->slots.bytes);
    check_margins(s);
    for (int slot = 0; slot < s->epoch.count; slot++)
        check_slot(s, slot, "target");
    if (window->block)
        rc_guards_check(window->base, window->bytes, "window");
}

/* The barrier tells the owner that its origins have flushed; it completes nothing itself. */
static void check_inside_epoch(const struct state *s, int first_slot, int count)
{
    const struct rc_window *window = s->epoch.window;

    RC_MPI(MPI_Barrier(window->comm));
    RC_MPI(MPI_Win_sync(window->win));
    memcpy(s->copy, window->base + s->transfer->offset, s->slots.bytes);
    for (int slot = first_slot; slot < first_slot + count; slot++)
        check_slot(s, slot, "completion");
    RC_MPI(MPI_Barrier(window->comm));
}

static void run_step(const struct state *s, const struct rc_epoch *step)
{
    const struct rc_transfer *t = s->transfer;
    const int first_slot = step->first - s->epoch.first;
    const size_t calls = rc_access_call_count(t);
    const int request_count = step->count * (int)calls;
    struct rc_access *accesses = rc_alloc((size_t)step->count, sizeof *accesses);
    MPI_Request *requests = rc_alloc((size_t)request_count, sizeof(MPI_Request));

    for (int i = 0; i < step->count; i++)
        accesses[i] = rc_access_prepare(t, step->window->rank, rc_epoch_target(step, i));
    rc_epoch_open(step);
    for (int i = 0; i < step->count; i++)
        rc_access_issue(&accesses[i], step->window,
                        t->offset + image_offset(s, first_slot + i) + (size_t)s->slots.image.anchor,
                        requests + (size_t)i * calls);
    if (t->completion) {
        t->completion->complete(step, request_count, requests);
        for (int i = 0; i < step->count; i++)
            rc_access_check(&accesses[i]);
        if (t->completion->remote)
            check_inside_epoch(s, first_slot, step->count);
    }
    for (int i = 0; t->call->has_request && i < request_count; i++)
        RC_MPI(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
    rc_epoch_close(step);
    for (int i = 0; i < step->count; i++) {
        if (!t->completion)
            rc_access_check(&accesses[i]);
        rc_access_release(&accesses[i]);
    }
    free(requests);
    free(accesses);
}

void rc_transfer_check(const struct rc_transfer *transfer, const struct rc_window *window)
{
    const struct rc_case mode = {.sync = transfer->sync, .target = transfer->target};
    struct state s = {transfer, rc_epoch_of(&mode, window),
                      .slots = slots_of(transfer, window->size)};

    s.incoming = rc_alloc((size_t)s.epoch.count, sizeof *s.incoming);
    s.copy = rc_alloc(s.slots.bytes, 1);
    fill_window(&s);
    for (int i = 0; i < rc_epoch_steps(&s.epoch); i++) {
        const struct rc_epoch step = rc_epoch_step(&s.epoch, i);
        run_step(&s, &step);
    }
    check_window(&s);
    for (int i = 0; i < s.epoch.count; i++)
        rc_data_free(&s.incoming[i]);
    free(s.incoming);
    free(s.copy);
}
