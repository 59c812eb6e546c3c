#include "layer/runs.h"

#include <stdbool.h>

static uint64_t shorter(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

struct runs runs_of(int64_t start, uint64_t bytes, uint64_t touched)
{
    if (bytes == 0)
        return (struct runs){0};
    return (struct runs){.pieces = 1,
                         .bytes = bytes,
                         .first = start,
                         .end = plus(start, (int64_t)bytes),
                         .low = start,
                         .high = plus(start, (int64_t)touched),
                         .head = bytes,
                         .tail = bytes,
                         .inner = UINT64_MAX};
}

struct runs runs_moved(struct runs runs, int64_t distance)
{
    if (runs.pieces == 0)
        return runs;
    runs.first = plus(runs.first, distance);
    runs.end = plus(runs.end, distance);
    runs.low = plus(runs.low, distance);
    runs.high = plus(runs.high, distance);
    return runs;
}

struct runs runs_joined(struct runs before, struct runs after)
{
    if (before.pieces == 0 || after.pieces == 0)
        return before.pieces ? before : after;
    const bool touch = before.end == after.first;
    struct runs both = {.pieces = before.pieces + after.pieces - touch,
                        .bytes = before.bytes + after.bytes,
                        .first = before.first,
                        .end = after.end,
                        .low = before.low < after.low ? before.low : after.low,
                        .high = before.high > after.high ? before.high : after.high,
                        .inner = shorter(before.inner, after.inner)};

    if (touch)
        before.tail = after.head = before.tail + after.head;
    both.head = before.pieces == 1 ? before.tail : before.head;
    both.tail = after.pieces == 1 ? after.head : after.tail;
    if (before.pieces > 1 && (!touch || after.pieces > 1))
        both.inner = shorter(both.inner, before.tail);
    if (after.pieces > 1 && !touch)
        both.inner = shorter(both.inner, after.head);
    return both;
}

/* By doubling, so that a billion instances take thirty steps. */
struct runs runs_repeated(struct runs runs, int64_t count, int64_t stride)
{
    struct runs all = {0};

    if (count > 0 && runs.pieces == 1 && stride == (int64_t)runs.bytes) {
        const uint64_t before_last = (uint64_t)(count - 1) * runs.bytes;
        return runs_of(runs.first, before_last + runs.bytes,
                       before_last + (uint64_t)runs.high - (uint64_t)runs.low);
    }
    for (int64_t start = 0; count > 0; count /= 2) {
        if (count % 2) {
            all = runs_joined(all, runs_moved(runs, start));
            start = plus(start, stride);
        }
        runs = runs_joined(runs, runs_moved(runs, stride));
        stride = times(stride, 2);
    }
    return all;
}

uint64_t runs_shortest(const struct runs *runs)
{
    return shorter(shorter(runs->head, runs->tail), runs->inner);
}
