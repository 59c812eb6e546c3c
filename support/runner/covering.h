/* Picks a few points of a grid so that every legal combination of the rows of chosen axes occurs:
 * a covering array. */
#ifndef RC_COVERING_H
#define RC_COVERING_H

#include "support/runtime/case.h"

/* Marks other than these belong to the caller, and count as picked. */
enum { RC_POINT_PICKED = 1, RC_POINT_SPARE = 2, RC_POINT_ILLEGAL = 3 };

/* The last axis runs fastest through `marks`. */
struct rc_grid {
    size_t axes;
    size_t rows[RC_MAX_AXES];
    uint8_t *marks;
};

/* For each axis, how many of its first rows take part; 0 if the axis does not. */
struct rc_axis_set {
    size_t rows[RC_MAX_AXES];
};

/* Turns spare points into picked ones, until each pair of axes and each axis set is covered. The
 * same arguments give the same picks. */
void rc_cover(const struct rc_grid *grid, const struct rc_axis_set *axis_sets, size_t count,
              uint64_t seed);

uint8_t *rc_grid_mark(const struct rc_grid *grid, const uint8_t point[RC_MAX_AXES]);
/* Steps to the next point. After the last, it returns false and is at the first again. */
bool rc_grid_next(const struct rc_grid *grid, uint8_t point[RC_MAX_AXES]);

#endif
