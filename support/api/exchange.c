#include "support/api/exchange.h"

#include "support/api/buffer.h"
#include "support/runtime/check.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

size_t rc_exchange_count(const struct rc_case *c)
{
    if (c->call && c->call->one_element)
        return 1;
    return c->amount ? c->amount->count : rc_amounts[0].count;
}

struct rc_exchange rc_exchange_of(const struct rc_case *c, const struct rc_window *window)
{
    const size_t count = rc_exchange_count(c);
    return (struct rc_exchange){c, c->call, rc_epoch_of(c, window), c->seed, count, .span = count};
}

void rc_exchange_change(struct rc_exchange *x, const struct rc_call *call, size_t count)
{
    x->call = call;
    x->count = x->span = call->one_element ? 1 : count;
}

/* What a rank's buffer holds at first. Two of these values add up without overflow. */
static int32_t first_value(const struct rc_exchange *x, int rank, enum rc_side_index side, size_t i)
{
    const uint64_t seed = rc_mix(x->seed + x->offset, (uint64_t)rank * RC_SIDE_COUNT + side);
    return (int32_t)(rc_mix(seed, i) >> 34) - (1 << 29);
}

static int32_t *first_values(const struct rc_exchange *x, int rank, enum rc_side_index side)
{
    int32_t *values = rc_alloc(x->span, sizeof *values);

    for (size_t i = 0; i < x->span; i++)
        values[i] = first_value(x, rank, side, i);
    return values;
}

static size_t place_of(const struct rc_exchange *x, enum rc_side_index side, size_t i)
{
    return x->place ? x->place(x->c, side, i) : i;
}

static void fill_buffer(struct rc_exchange *x, size_t index, void **buffer, int32_t *values)
{
    if (!*buffer)
        *buffer = x->allocated[index] = rc_buffer_new(RC_INTS(x->span));
    memcpy(*buffer, values, RC_INTS(x->span));
    free(values);
}

void rc_exchange_fill(struct rc_exchange *x)
{
    const int rank = x->epoch.window->rank;
    int32_t *old = first_values(x, rank, RC_TARGET_SIDE);

    fill_buffer(x, 0, &x->origin, first_values(x, rank, RC_ORIGIN_SIDE));
    fill_buffer(x, 1, &x->result, first_values(x, rank, RC_RESULT_SIDE));
    if (x->call->effect == RC_SWAPS)
        fill_buffer(x, 2, &x->compare,
                    first_values(x, rc_epoch_target(&x->epoch, 0), RC_TARGET_SIDE));
    rc_window_store(x->epoch.window, x->epoch.sync, x->offset, old, RC_INTS(x->span));
    free(old);
}

struct rc_operation rc_exchange_operation(const struct rc_exchange *x)
{
    struct rc_operation operation =
        rc_plain_operation(x->epoch.window, rc_epoch_target(&x->epoch, 0), x->offset,
                           (MPI_Count)x->count, MPI_INT32_T, MPI_SUM, x->origin, x->result);
    operation.compare = x->compare;
    return operation;
}

void rc_exchange_call(const struct rc_exchange *x)
{
    const struct rc_operation operation = rc_exchange_operation(x);
    rc_call_and_wait(x->call, &operation);
}

/* Frees `wanted`. The buffer need not be aligned. */
static void compare(const struct rc_exchange *x, const char *check, const void *buffer,
                    int32_t *wanted)
{
    const bool same = memcmp(buffer, wanted, RC_INTS(x->span)) == 0;
    int32_t found = 0;
    size_t i = 0;

    for (; !same && i < x->span; i++) {
        memcpy(&found, (const char *)buffer + RC_INTS(i), sizeof found);
        if (found != wanted[i])
            break;
    }
    RC_CHECK(check, same,
             "after %s of %zu, element %zu of the %s should be %" PRId32 ", found %" PRId32,
             x->call->name, x->count, i, check, i < x->span ? wanted[i] : 0, found);
    free(wanted);
}

void rc_exchange_check_local(const struct rc_exchange *x)
{
    const int rank = x->epoch.window->rank;
    const int target = rc_epoch_target(&x->epoch, 0);
    int32_t *fetched = first_values(x, rank, RC_RESULT_SIDE);

    for (size_t i = 0; x->call->fetches && i < x->count; i++)
        fetched[place_of(x, RC_RESULT_SIDE, i)] =
            first_value(x, target, RC_TARGET_SIDE, place_of(x, RC_TARGET_SIDE, i));
    compare(x, "result", x->result, fetched);
    compare(x, "origin", x->origin, first_values(x, rank, RC_ORIGIN_SIDE));
    if (x->call->effect == RC_SWAPS)
        compare(x, "origin", x->compare, first_values(x, target, RC_TARGET_SIDE));
}

static void check_target(const struct rc_exchange *x)
{
    const int origin = rc_epoch_origin(&x->epoch, 0);
    int32_t *stored = first_values(x, x->epoch.window->rank, RC_TARGET_SIDE);
    int32_t *found = rc_alloc(x->span, sizeof *found);

    for (size_t i = 0; x->call->effect != RC_READS && i < x->count; i++) {
        int32_t *element = &stored[place_of(x, RC_TARGET_SIDE, i)];
        *element = (x->call->effect == RC_ACCUMULATES ? *element : 0) +
                   first_value(x, origin, RC_ORIGIN_SIDE, place_of(x, RC_ORIGIN_SIDE, i));
    }
    rc_window_load(x->epoch.window, x->epoch.sync, x->offset, found, RC_INTS(x->span));
    compare(x, "target", found, stored);
    free(found);
}

void rc_exchange_finish(struct rc_exchange *x)
{
    static const char *const roles[] = {"origin buffer", "result buffer", "compare buffer"};

    rc_exchange_check_local(x);
    check_target(x);
    for (size_t i = 0; i < RC_COUNT(roles); i++)
        if (x->allocated[i])
            rc_buffer_free(x->allocated[i], RC_INTS(x->span), roles[i]);
}

void rc_exchange_run(struct rc_exchange *x, const struct rc_operation *operation)
{
    rc_epoch_open(&x->epoch);
    rc_call_and_wait(x->call, operation);
    rc_epoch_close(&x->epoch);
    rc_exchange_finish(x);
}
