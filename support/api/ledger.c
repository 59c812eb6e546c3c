#include "support/api/ledger.h"

#include "support/api/buffer.h"
#include "support/api/transfer.h"
#include "support/runtime/check.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 8, APART = 40, UNFETCHED = 0xb2, REUSED = 0x5e, ACCOUNT_TAG = 71 };

struct rc_posting {
    struct rc_step step;
    uint64_t number;
    size_t origin; /* offsets into the ledger's buffers */
    size_t result;
    bool settled;
};

static size_t round_up(size_t bytes, size_t granule)
{
    return (bytes + granule - 1) / granule * granule;
}

size_t rc_ledger_bytes(size_t slot_bytes, int targets)
{
    return round_up(slot_bytes, RC_SLOT_GRANULE) * (size_t)targets;
}

const char *rc_needs_room_for_slots(const struct rc_case *c, size_t slot_bytes)
{
    const bool fits = rc_ledger_bytes(slot_bytes, c->size) * (size_t)c->size <= 16 << 20;
    return fits ? NULL : "with so many ranks, the windows would take over 16 MiB";
}

static size_t total_bytes(const struct rc_ledger *ledger)
{
    return ledger->slot_bytes * (size_t)ledger->epoch.count;
}

static size_t buffer_bytes(const struct rc_ledger *ledger)
{
    return 2 * total_bytes(ledger);
}

static struct rc_step with_defaults(struct rc_step step)
{
    step.count = step.count == 0 || (step.call && step.call->one_element) ? 1 : step.count;
    step.stride = step.stride == 0 || (step.call && step.call->one_element) ? 1 : step.stride;
    step.op = step.op ? step.op : &rc_ops[RC_SUM];
    step.type = step.type ? step.type : &rc_types[RC_INT32];
    return step;
}

static unsigned char *account_of(const struct rc_ledger *ledger, const struct rc_step *step,
                                 size_t element)
{
    const size_t at = step->at + element * step->stride * step->type->extent;

    if (step->target >= ledger->epoch.count || at + step->type->extent > ledger->slot_bytes)
        rc_die("a step leaves its slot, at byte %zu of target %d", at, step->target);
    return ledger->model + (size_t)step->target * ledger->slot_bytes + at;
}

/* Positive, and small enough for thousands of sums to be exact. A 64-bit one fills both halves. */
static void draw(struct rc_ledger *ledger, const struct rc_type *type, void *element)
{
    const uint64_t bits = rc_mix(ledger->seed, ledger->draws++);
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
static void accumulate(const struct rc_step *step, void *account, const void *operand)
{
    if (step->type == &rc_types[RC_INT32] && step->op == &rc_ops[RC_SUM]) {
        *(int32_t *)account += *(const int32_t *)operand;
        return;
    }
    const struct rc_value old = rc_value_load(step->type, account);
    const struct rc_value given = rc_value_load(step->type, operand);
    const struct rc_value stored = rc_op_apply(step->op, step->type, &old, &given);
    rc_value_store(step->type, account, &stored);
}

void rc_ledger_renew(struct rc_ledger *ledger, struct rc_step step)
{
    step = with_defaults(step);
    for (size_t i = 0; i < step.count; i++)
        draw(ledger, step.type, account_of(ledger, &step, i));
}

/* Gets the account that the origin of this rank's slot keeps. */
static void exchange(const struct rc_ledger *ledger, int slot, unsigned char *account)
{
    const int bytes = (int)ledger->slot_bytes;

    RC_MPI(MPI_Sendrecv(ledger->model + (size_t)slot * ledger->slot_bytes, bytes, MPI_BYTE,
                        rc_epoch_target(&ledger->epoch, slot), ACCOUNT_TAG, account, bytes,
                        MPI_BYTE, rc_epoch_origin(&ledger->epoch, slot), ACCOUNT_TAG,
                        ledger->epoch.window->comm, MPI_STATUS_IGNORE));
}

void rc_ledger_publish(const struct rc_ledger *ledger)
{
    unsigned char *accounts = rc_alloc(total_bytes(ledger), 1);

    for (int slot = 0; slot < ledger->epoch.count; slot++)
        exchange(ledger, slot, accounts + (size_t)slot * ledger->slot_bytes);
    rc_window_store(ledger->epoch.window, ledger->epoch.sync, 0, accounts, total_bytes(ledger));
    free(accounts);
}

struct rc_ledger rc_ledger_open(struct rc_epoch epoch, size_t slot_bytes, uint64_t seed)
{
    struct rc_ledger ledger = {epoch, rc_ledger_bytes(slot_bytes, 1),
                               .seed = rc_mix(seed, (uint64_t)epoch.window->rank)};
    int32_t *model = rc_alloc(total_bytes(&ledger), 1);

    for (size_t i = 0; i < total_bytes(&ledger) / sizeof *model; i++)
        model[i] = (int32_t)((ledger.seed + i) * 0x9e3779b97f4a7c15U >> 35);
    ledger.model = (unsigned char *)model;
    ledger.origin = rc_buffer_new(buffer_bytes(&ledger));
    ledger.compare = rc_buffer_new(buffer_bytes(&ledger));
    ledger.result = rc_buffer_new(buffer_bytes(&ledger));
    ledger.expected = rc_alloc(buffer_bytes(&ledger), 1);
    rc_ledger_publish(&ledger);
    return ledger;
}

struct rc_ledger rc_ledger_of(const struct rc_case *c, size_t slot_bytes)
{
    const int targets = c->target == &rc_targets[RC_ALL] ? c->size : 1;
    const struct rc_window *window = rc_window_borrow(c, rc_ledger_bytes(slot_bytes, targets));

    return rc_ledger_open(rc_epoch_of(c, window), slot_bytes, c->seed);
}

void rc_ledger_close(struct rc_ledger *ledger)
{
    rc_ledger_settle(ledger);
    rc_ledger_audit(ledger);
    rc_buffer_free(ledger->origin, buffer_bytes(ledger), "origin buffer");
    rc_buffer_free(ledger->compare, buffer_bytes(ledger), "compare buffer");
    rc_buffer_free(ledger->result, buffer_bytes(ledger), "result buffer");
    free(ledger->expected);
    free(ledger->requests);
    free(ledger->postings);
    free(ledger->model);
}

static void *grown(void *items, size_t count, size_t capacity, size_t size)
{
    void *more = rc_alloc(capacity, size);

    if (count > 0)
        memcpy(more, items, count * size);
    free(items);
    return more;
}

static struct rc_posting *new_posting(struct rc_ledger *ledger, struct rc_step step)
{
    const size_t index = ledger->pending++;
    const size_t extent = step.type->extent;
    const size_t start = round_up(ledger->used + (step.source == RC_APART ? APART : 0),
                                  extent < ALIGNMENT ? extent : ALIGNMENT);

    if (index == ledger->capacity) {
        ledger->capacity = 4 * index + 16;
        ledger->postings =
            grown(ledger->postings, index, ledger->capacity, sizeof *ledger->postings);
        ledger->requests = grown(ledger->requests, index, ledger->capacity, sizeof(MPI_Request));
    }
    if (start + step.count * extent > buffer_bytes(ledger))
        rc_die("the pending calls of a ledger move more than its buffers hold");
    memset(ledger->result + ledger->used, UNFETCHED, start + step.count * extent - ledger->used);
    ledger->used = start + step.count * extent;
    ledger->postings[index] = (struct rc_posting){step, ++ledger->calls, start, start, false};
    if (step.source == RC_SAME_ORIGIN && index > 0)
        ledger->postings[index].origin = ledger->postings[index - 1].origin;
    return &ledger->postings[index];
}

static void enter_element(struct rc_ledger *ledger, const struct rc_posting *posting, size_t i)
{
    const struct rc_step *step = &posting->step;
    const size_t extent = step->type->extent;
    unsigned char *account = account_of(ledger, step, i);
    unsigned char *operand = ledger->origin + posting->origin + i * extent;
    const bool matches = posting->number % 4 != 0;

    if (posting->origin == posting->result)
        draw(ledger, step->type, operand);
    memcpy(ledger->expected + posting->result + i * extent, account, extent);
    if (step->call->effect == RC_SWAPS) {
        memcpy(ledger->compare + posting->result, account, extent);
        ledger->compare[posting->result] ^= !matches;
    }
    if (step->call->effect == RC_WRITES || (step->call->effect == RC_SWAPS && matches))
        memcpy(account, operand, extent);
    if (step->call->effect == RC_ACCUMULATES)
        accumulate(step, account, operand);
}

void rc_ledger_issue(struct rc_ledger *ledger, struct rc_step step)
{
    step = with_defaults(step);

    const struct rc_posting *posting = new_posting(ledger, step);
    MPI_Request *request = &ledger->requests[ledger->pending - 1];
    struct rc_operation operation = rc_plain_operation(
        ledger->epoch.window, rc_epoch_target(&ledger->epoch, step.target),
        (size_t)step.target * ledger->slot_bytes + step.at, (MPI_Count)step.count, step.type->mpi,
        step.op->mpi, ledger->origin + posting->origin, ledger->result + posting->result);

    for (size_t i = 0; i < step.count; i++)
        enter_element(ledger, posting, i);
    operation.compare = ledger->compare + posting->result;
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

void rc_ledger_mix(struct rc_ledger *ledger, int target, uint64_t round)
{
    for (size_t i = 0; i < MIXED; i++)
        rc_ledger_issue(ledger,
                        (struct rc_step){&rc_calls[mixed_calls[(i + round) % MIXED]], target,
                                         .at = i * RC_MIX_BYTES / MIXED, .count = MIXED_ELEMENTS});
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

void rc_ledger_settle_call(struct rc_ledger *ledger, size_t index)
{
    struct rc_posting *posting = &ledger->postings[index];
    const struct rc_step *step = &posting->step;
    const size_t extent = step->type->extent;
    const unsigned char *found = ledger->result + posting->result;
    const unsigned char *expected = ledger->expected + posting->result;

    if (posting->settled)
        return;
    posting->settled = true;
    memset(ledger->origin + posting->origin, REUSED, step->count * extent);
    if (!step->call->fetches)
        return;
    const size_t i = first_difference(found, expected, step->count * extent) / extent;
    if (i < step->count)
        rc_fail("wrong", "result",
                "call %" PRIu64 ", element %zu of %zu: %s from rank %d should fetch %s, found %s",
                posting->number, i, step->count, step->call->name,
                rc_epoch_target(&ledger->epoch, step->target),
                rc_element_text(step->type, expected + i * extent).text,
                rc_element_text(step->type, found + i * extent).text);
}

void rc_ledger_settle_target(struct rc_ledger *ledger, int target)
{
    for (size_t i = 0; i < ledger->pending; i++)
        if (ledger->postings[i].step.target == target)
            rc_ledger_settle_call(ledger, i);
}

void rc_ledger_settle(struct rc_ledger *ledger)
{
    for (size_t i = 0; i < ledger->pending; i++)
        rc_ledger_settle_call(ledger, i);
    for (size_t i = 0; i < ledger->pending; i++)
        if (ledger->requests[i] != MPI_REQUEST_NULL)
            RC_MPI(MPI_Wait(&ledger->requests[i], MPI_STATUS_IGNORE));
    ledger->pending = ledger->used = 0;
}

static void check_slot(const struct rc_ledger *ledger, int slot, const char *check,
                       const unsigned char *found, const unsigned char *account)
{
    const size_t at = first_difference(found, account, ledger->slot_bytes) / 4 * 4;
    uint32_t words[2] = {0};

    if (at < ledger->slot_bytes) {
        memcpy(&words[0], account + at, sizeof *words);
        memcpy(&words[1], found + at, sizeof *words);
    }
    RC_CHECK(check, at == ledger->slot_bytes,
             "after %" PRIu64 " calls, rank %d should have left %#" PRIx32
             " at byte %zu of its slot, found %#" PRIx32,
             ledger->calls, rc_epoch_origin(&ledger->epoch, slot), words[0], at, words[1]);
}

/* The memory is read before any message is sent, since that could hide a late update. */
void rc_ledger_audit(const struct rc_ledger *ledger)
{
    unsigned char *found = rc_alloc(total_bytes(ledger), 1);
    unsigned char *account = rc_alloc(ledger->slot_bytes, 1);

    rc_window_load(ledger->epoch.window, ledger->epoch.sync, 0, found, total_bytes(ledger));
    for (int slot = 0; slot < ledger->epoch.count; slot++) {
        exchange(ledger, slot, account);
        check_slot(ledger, slot, "target", found + (size_t)slot * ledger->slot_bytes, account);
    }
    free(account);
    free(found);
}

void rc_ledger_audit_inside(const struct rc_ledger *ledger, int target)
{
    const struct rc_window *window = ledger->epoch.window;
    unsigned char *account = rc_alloc(ledger->slot_bytes, 1);

    exchange(ledger, target, account);
    RC_MPI(MPI_Win_sync(window->win));
    check_slot(ledger, target, "completion", window->base + (size_t)target * ledger->slot_bytes,
               account);
    RC_MPI(MPI_Barrier(window->comm));
    free(account);
}
