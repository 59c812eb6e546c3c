#include "support/api/sequence.h"

#include "support/api/buffer.h"
#include "support/api/transfer.h"
#include "support/runtime/check.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 8, APART = 40, UNFETCHED = 0xb2, REUSED = 0x5e, SHADOW_TAG = 71 };

struct rc_pending_operation {
    struct rc_step step;
    uint64_t number;
    size_t origin; /* offsets into the sequence's buffers */
    size_t result;
    bool checked;
};

static size_t round_up(size_t bytes, size_t granule)
{
    return (bytes + granule - 1) / granule * granule;
}

size_t rc_sequence_bytes(size_t slot_bytes, int targets)
{
    return round_up(slot_bytes, RC_SLOT_GRANULE) * (size_t)targets;
}

const char *rc_needs_room_for_slots(const struct rc_case *c, size_t slot_bytes)
{
    const bool fits = rc_sequence_bytes(slot_bytes, c->size) * (size_t)c->size <= 16 << 20;
    return fits ? NULL : "with so many ranks, the windows would take over 16 MiB";
}

static size_t total_bytes(const struct rc_sequence *sequence)
{
    return sequence->slot_bytes * (size_t)sequence->epoch.count;
}

static size_t buffer_bytes(const struct rc_sequence *sequence)
{
    return 2 * total_bytes(sequence);
}

static struct rc_step with_defaults(struct rc_step step)
{
    step.count = step.count == 0 || (step.call && step.call->one_element) ? 1 : step.count;
    step.stride = step.stride == 0 || (step.call && step.call->one_element) ? 1 : step.stride;
    step.op = step.op ? step.op : &rc_ops[RC_SUM];
    step.type = step.type ? step.type : &rc_types[RC_INT32];
    return step;
}

static unsigned char *shadow_of(const struct rc_sequence *sequence, const struct rc_step *step,
                                size_t element)
{
    const size_t at = step->at + element * step->stride * step->type->extent;

    if (step->target >= sequence->epoch.count || at + step->type->extent > sequence->slot_bytes)
        rc_die("a step leaves its slot, at byte %zu of target %d", at, step->target);
    return sequence->shadow + (size_t)step->target * sequence->slot_bytes + at;
}

/* Values are positive, and small enough for thousands of sums to be exact. A 64-bit value has bits
 * set in both halves, so that a call which moves only one half is caught. */
static void generate(struct rc_sequence *sequence, const struct rc_type *type, void *element)
{
    const uint64_t bits = rc_mix(sequence->seed, sequence->generated++);
    const int32_t word = (int32_t)(bits >> 52) + 1;

    if (type == &rc_types[RC_INT32]) {
        memcpy(element, &word, sizeof word);
        return;
    }
    const struct rc_value value = {
        {{(bits >> (type->extent == 8 ? 20 : 52)) + 1, (long double)(int)(bits % 1000 + 1)}}};

    rc_value_store(type, element, &value);
}

/* Nearly all elements are int32 sums, and the general model takes ten times as long for them. */
static void accumulate(const struct rc_step *step, void *shadow, const void *operand)
{
    if (step->type == &rc_types[RC_INT32] && step->op == &rc_ops[RC_SUM]) {
        *(int32_t *)shadow += *(const int32_t *)operand;
        return;
    }
    const struct rc_value old = rc_value_load(step->type, shadow);
    const struct rc_value given = rc_value_load(step->type, operand);
    const struct rc_value stored = rc_op_apply(step->op, step->type, &old, &given);
    rc_value_store(step->type, shadow, &stored);
}

void rc_sequence_renew(struct rc_sequence *sequence, struct rc_step step)
{
    step = with_defaults(step);
    for (size_t i = 0; i < step.count; i++)
        generate(sequence, step.type, shadow_of(sequence, &step, i));
}

/* Sends this rank's shadow of a slot to its target, and gets that of the slot's origin. */
static void trade_shadows(const struct rc_sequence *sequence, int slot, unsigned char *shadow)
{
    const int bytes = (int)sequence->slot_bytes;

    RC_MPI(MPI_Sendrecv(sequence->shadow + (size_t)slot * sequence->slot_bytes, bytes, MPI_BYTE,
                        rc_epoch_target(&sequence->epoch, slot), SHADOW_TAG, shadow, bytes,
                        MPI_BYTE, rc_epoch_origin(&sequence->epoch, slot), SHADOW_TAG,
                        sequence->epoch.window->comm, MPI_STATUS_IGNORE));
}

void rc_sequence_publish(const struct rc_sequence *sequence)
{
    unsigned char *shadows = rc_alloc(total_bytes(sequence), 1);

    for (int slot = 0; slot < sequence->epoch.count; slot++)
        trade_shadows(sequence, slot, shadows + (size_t)slot * sequence->slot_bytes);
    rc_window_store(sequence->epoch.window, sequence->epoch.sync, 0, shadows,
                    total_bytes(sequence));
    free(shadows);
}

struct rc_sequence rc_sequence_open(struct rc_epoch epoch, size_t slot_bytes, uint64_t seed)
{
    struct rc_sequence sequence = {epoch, rc_sequence_bytes(slot_bytes, 1),
                                   .seed = rc_mix(seed, (uint64_t)epoch.window->rank)};
    int32_t *shadow = rc_alloc(total_bytes(&sequence), 1);

    for (size_t i = 0; i < total_bytes(&sequence) / sizeof *shadow; i++)
        shadow[i] = (int32_t)((sequence.seed + i) * 0x9e3779b97f4a7c15U >> 35);
    sequence.shadow = (unsigned char *)shadow;
    sequence.origin = rc_buffer_new(buffer_bytes(&sequence));
    sequence.compare = rc_buffer_new(buffer_bytes(&sequence));
    sequence.result = rc_buffer_new(buffer_bytes(&sequence));
    sequence.expected = rc_alloc(buffer_bytes(&sequence), 1);
    rc_sequence_publish(&sequence);
    return sequence;
}

struct rc_sequence rc_sequence_of(const struct rc_case *c, size_t slot_bytes)
{
    const int targets = c->target == &rc_targets[RC_ALL] ? c->size : 1;
    const struct rc_window *window = rc_window_borrow(c, rc_sequence_bytes(slot_bytes, targets));

    return rc_sequence_open(rc_epoch_of(c, window), slot_bytes, c->seed);
}

void rc_sequence_close(struct rc_sequence *sequence)
{
    rc_sequence_check_pending(sequence);
    rc_sequence_check_windows(sequence);
    rc_buffer_free(sequence->origin, buffer_bytes(sequence), "origin buffer");
    rc_buffer_free(sequence->compare, buffer_bytes(sequence), "compare buffer");
    rc_buffer_free(sequence->result, buffer_bytes(sequence), "result buffer");
    free(sequence->expected);
    free(sequence->requests);
    free(sequence->operations);
    free(sequence->shadow);
}

static void *grown(void *items, size_t count, size_t capacity, size_t size)
{
    void *more = rc_alloc(capacity, size);

    if (count > 0)
        memcpy(more, items, count * size);
    free(items);
    return more;
}

static struct rc_pending_operation *new_pending(struct rc_sequence *sequence, struct rc_step step)
{
    const size_t index = sequence->pending++;
    const size_t extent = step.type->extent;
    const size_t start = round_up(sequence->used + (step.source == RC_APART ? APART : 0),
                                  extent < ALIGNMENT ? extent : ALIGNMENT);

    if (index == sequence->capacity) {
        sequence->capacity = 4 * index + 16;
        sequence->operations =
            grown(sequence->operations, index, sequence->capacity, sizeof *sequence->operations);
        sequence->requests =
            grown(sequence->requests, index, sequence->capacity, sizeof(MPI_Request));
    }
    if (start + step.count * extent > buffer_bytes(sequence))
        rc_die("the pending calls of a sequence move more than its buffers hold");
    memset(sequence->result + sequence->used, UNFETCHED,
           start + step.count * extent - sequence->used);
    sequence->used = start + step.count * extent;
    sequence->operations[index] =
        (struct rc_pending_operation){step, ++sequence->calls, start, start, false};
    if (step.source == RC_SAME_ORIGIN && index > 0)
        sequence->operations[index].origin = sequence->operations[index - 1].origin;
    return &sequence->operations[index];
}

static void apply_to_shadow(struct rc_sequence *sequence,
                            const struct rc_pending_operation *pending, size_t i)
{
    const struct rc_step *step = &pending->step;
    const size_t extent = step->type->extent;
    unsigned char *shadow = shadow_of(sequence, step, i);
    unsigned char *operand = sequence->origin + pending->origin + i * extent;
    const bool matches = pending->number % 4 != 0;

    if (pending->origin == pending->result)
        generate(sequence, step->type, operand);
    memcpy(sequence->expected + pending->result + i * extent, shadow, extent);
    if (step->call->effect == RC_SWAPS) {
        memcpy(sequence->compare + pending->result, shadow, extent);
        sequence->compare[pending->result] ^= !matches;
    }
    if (step->call->effect == RC_WRITES || (step->call->effect == RC_SWAPS && matches))
        memcpy(shadow, operand, extent);
    if (step->call->effect == RC_ACCUMULATES)
        accumulate(step, shadow, operand);
}

void rc_sequence_issue(struct rc_sequence *sequence, struct rc_step step)
{
    step = with_defaults(step);

    const struct rc_pending_operation *pending = new_pending(sequence, step);
    MPI_Request *request = &sequence->requests[sequence->pending - 1];
    struct rc_operation operation = rc_plain_operation(
        sequence->epoch.window, rc_epoch_target(&sequence->epoch, step.target),
        (size_t)step.target * sequence->slot_bytes + step.at, (MPI_Count)step.count, step.type->mpi,
        step.op->mpi, sequence->origin + pending->origin, sequence->result + pending->result);

    for (size_t i = 0; i < step.count; i++)
        apply_to_shadow(sequence, pending, i);
    operation.compare = sequence->compare + pending->result;
    if (step.vector) {
        operation.target = (struct rc_side){NULL, 1, *step.vector};
    } else if (step.stride > 1) {
        operation.target.count = 1;
        RC_MPI(MPI_Type_vector((int)step.count, 1, (int)step.stride, step.type->mpi,
                               &operation.target.type));
        RC_MPI(MPI_Type_commit(&operation.target.type));
    }
    if (!step.call->issue(&operation, request))
        *request = MPI_REQUEST_NULL;
    if (step.stride > 1 && !step.vector)
        RC_MPI(MPI_Type_free(&operation.target.type));
}

static const int mixed_calls[] = {
    RC_PUT, RC_GET, RC_ACCUMULATE, RC_GET_ACCUMULATE, RC_FETCH_AND_OP, RC_COMPARE_AND_SWAP};
enum { MIXED = RC_COUNT(mixed_calls), MIXED_ELEMENTS = 3 };

void rc_sequence_mix(struct rc_sequence *sequence, int target, uint64_t round)
{
    for (size_t i = 0; i < MIXED; i++)
        rc_sequence_issue(sequence, (struct rc_step){&rc_calls[mixed_calls[(i + round) % MIXED]],
                                                     target, .at = i * RC_MIX_BYTES / MIXED,
                                                     .count = MIXED_ELEMENTS});
}

void rc_state_mix(struct rc_traits *traits, const char *words)
{
    for (size_t i = 0; i < MIXED; i++)
        rc_state(traits, "%scall=%s elements=%d %s", i ? "+ " : "", rc_calls[mixed_calls[i]].name,
                 MIXED_ELEMENTS, words);
}

static size_t first_difference(const unsigned char *a, const unsigned char *b, size_t bytes)
{
    size_t offset = 0;

    if (memcmp(a, b, bytes) == 0)
        return bytes;
    while (a[offset] == b[offset])
        offset++;
    return offset;
}

void rc_sequence_check_call(struct rc_sequence *sequence, size_t index)
{
    struct rc_pending_operation *pending = &sequence->operations[index];
    const struct rc_step *step = &pending->step;
    const size_t extent = step->type->extent;
    const unsigned char *found = sequence->result + pending->result;
    const unsigned char *expected = sequence->expected + pending->result;

    if (pending->checked)
        return;
    pending->checked = true;
    memset(sequence->origin + pending->origin, REUSED, step->count * extent);
    if (!step->call->fetches)
        return;
    const size_t i = first_difference(found, expected, step->count * extent) / extent;
    if (i < step->count)
        rc_fail("wrong", "result",
                "call %" PRIu64 ", element %zu of %zu: %s from rank %d should fetch %s, found %s",
                pending->number, i, step->count, step->call->name,
                rc_epoch_target(&sequence->epoch, step->target),
                rc_element_text(step->type, expected + i * extent).text,
                rc_element_text(step->type, found + i * extent).text);
}

void rc_sequence_check_calls_to(struct rc_sequence *sequence, int target)
{
    for (size_t i = 0; i < sequence->pending; i++)
        if (sequence->operations[i].step.target == target)
            rc_sequence_check_call(sequence, i);
}

void rc_sequence_check_pending(struct rc_sequence *sequence)
{
    for (size_t i = 0; i < sequence->pending; i++)
        rc_sequence_check_call(sequence, i);
    for (size_t i = 0; i < sequence->pending; i++)
        if (sequence->requests[i] != MPI_REQUEST_NULL)
            RC_MPI(MPI_Wait(&sequence->requests[i], MPI_STATUS_IGNORE));
    sequence->pending = sequence->used = 0;
}

static void check_slot(const struct rc_sequence *sequence, int slot, const char *check,
                       const unsigned char *found, const unsigned char *shadow)
{
    const size_t at = first_difference(found, shadow, sequence->slot_bytes) / 4 * 4;
    uint32_t words[2] = {0};

    if (at < sequence->slot_bytes) {
        memcpy(&words[0], shadow + at, sizeof *words);
        memcpy(&words[1], found + at, sizeof *words);
    }
    RC_CHECK(check, at == sequence->slot_bytes,
             "after %" PRIu64 " calls, rank %d should have left %#" PRIx32
             " at byte %zu of its slot, found %#" PRIx32,
             sequence->calls, rc_epoch_origin(&sequence->epoch, slot), words[0], at, words[1]);
}

/* The memory is read before any message is sent, since that could hide a late update. */
void rc_sequence_check_windows(const struct rc_sequence *sequence)
{
    unsigned char *found = rc_alloc(total_bytes(sequence), 1);
    unsigned char *shadow = rc_alloc(sequence->slot_bytes, 1);

    rc_window_load(sequence->epoch.window, sequence->epoch.sync, 0, found, total_bytes(sequence));
    for (int slot = 0; slot < sequence->epoch.count; slot++) {
        trade_shadows(sequence, slot, shadow);
        check_slot(sequence, slot, "target", found + (size_t)slot * sequence->slot_bytes, shadow);
    }
    free(shadow);
    free(found);
}

void rc_sequence_check_flushed(const struct rc_sequence *sequence, int target)
{
    const struct rc_window *window = sequence->epoch.window;
    unsigned char *shadow = rc_alloc(sequence->slot_bytes, 1);

    trade_shadows(sequence, target, shadow);
    RC_MPI(MPI_Win_sync(window->win));
    check_slot(sequence, target, "completion", window->base + (size_t)target * sequence->slot_bytes,
               shadow);
    RC_MPI(MPI_Barrier(window->comm));
    free(shadow);
}
