/* Sums up the contiguous pieces of some data. A datatype may have millions, so none are listed. */
#ifndef LAYER_RUNS_H
#define LAYER_RUNS_H

#include <stdint.h>

/* All is in bytes. Without data, all is 0. */
struct runs {
    uint64_t pieces;
    uint64_t bytes;
    int64_t first; /* where the first piece starts, and where the last one ends */
    int64_t end;
    int64_t low; /* the bounds of all that is touched */
    int64_t high;
    uint64_t head; /* the lengths of the first and last piece, which may yet join others */
    uint64_t tail;
    uint64_t inner; /* the shortest of the rest, or UINT64_MAX */
};

/* One piece. Its last bytes may be padding, which is not touched. */
struct runs runs_of(int64_t start, uint64_t bytes, uint64_t touched);

struct runs runs_moved(struct runs runs, int64_t distance);
struct runs runs_joined(struct runs before, struct runs after);
struct runs runs_repeated(struct runs runs, int64_t count, int64_t stride);

uint64_t runs_shortest(const struct runs *runs);

/* These wrap around, since a program may pass any numbers. */
static inline int64_t plus(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

static inline int64_t times(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

#endif
