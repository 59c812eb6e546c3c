/* Internal to transfers: the data that one origin sends to one target, and where it lies. */
#ifndef RC_IMAGE_H
#define RC_IMAGE_H

#include "support/api/transfer.h"

/* Packed elements. Long transfers repeat them with a prime period, which no fragment size hits. */
struct rc_data {
    size_t period;
    unsigned char *old;     /* at the target before, and so the fetched value */
    unsigned char *operand; /* at the origin */
    unsigned char *compare;
    unsigned char *stored; /* at the target after */
};

struct rc_data rc_data_make(const struct rc_transfer *transfer, int origin, int target);
void rc_data_free(struct rc_data *data);

/* The bytes that a layout's elements span; the address that MPI is given lies `anchor` in. */
struct rc_image {
    const struct rc_type *type;
    const struct rc_layout *layout;
    size_t count;
    ptrdiff_t anchor;
    size_t bytes;
    unsigned char gap; /* the value of every byte that belongs to no element */
};

struct rc_image rc_image_of(const struct rc_transfer *transfer, const struct rc_layout *layout,
                            unsigned char gap);
void rc_image_draw(const struct rc_image *image, unsigned char *memory, const unsigned char *packed,
                   size_t period);

struct rc_difference {
    enum { RC_SAME, RC_IN_ELEMENT, RC_IN_GAP } where; /* RC_IN_ELEMENT if in both */
    size_t index;                                     /* of the first wrong element */
    size_t offset;                                    /* of its first byte */
    bool in_gap;
    size_t gap_offset;
};

/* Compares `memory` with what rc_image_draw would put there. */
struct rc_difference rc_image_compare(const struct rc_image *image, const unsigned char *memory,
                                      const unsigned char *packed, size_t period);

#endif
