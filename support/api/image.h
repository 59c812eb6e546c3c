/* Internal to transfers: the values that one origin sends to one target, and the image of a buffer,
 * that is, the bytes that it holds once those values are laid out in it. */
#ifndef RC_IMAGE_H
#define RC_IMAGE_H

#include "support/api/transfer.h"

/* The values of the elements, without gaps. A long transfer repeats them with a period that is a
 * prime, so that a fragment which lands at the wrong offset does not find the same values there. */
struct rc_data {
    size_t period;
    unsigned char *old;     /* at the target before, and so the fetched value */
    unsigned char *operand; /* at the origin */
    unsigned char *compare;
    unsigned char *stored; /* at the target after */
};

struct rc_data rc_data_make(const struct rc_transfer *transfer, int origin, int target);
void rc_data_free(struct rc_data *data);
/* For messages. Chosen values are shown as bits, since two NaNs would look alike. */
struct rc_text rc_data_text(const struct rc_transfer *transfer, const void *element);

/* The bytes from a layout's lowest element to its highest. The address that MPI is given is
 * `anchor` bytes after the first of them. */
struct rc_image {
    const struct rc_transfer *transfer;
    enum rc_side_index side;
    const struct rc_type *type;
    const struct rc_layout *layout;
    size_t count;
    ptrdiff_t anchor;
    size_t bytes;
    unsigned char gap; /* the value of every byte that belongs to no element */
};

struct rc_image rc_image_of(const struct rc_transfer *transfer, enum rc_side_index side,
                            const struct rc_layout *layout, unsigned char gap);
void rc_image_fill(const struct rc_image *image, unsigned char *memory, const unsigned char *packed,
                   size_t period);

struct rc_difference {
    enum { RC_SAME, RC_IN_ELEMENT, RC_IN_GAP } where; /* RC_IN_ELEMENT if in both */
    size_t index;                                     /* of the first wrong element */
    size_t offset;                                    /* of its first byte */
    bool in_gap;
    size_t gap_offset;
};

/* The name of the check that gaps are untouched. The elements of a span that the call does not move
 * count as data, and so go by the name of the data's check. */
static inline const char *rc_gap_check(const struct rc_transfer *transfer, const char *data_check)
{
    return transfer->span ? data_check : "gap";
}

/* Compares `memory` with what rc_image_fill would put there. */
struct rc_difference rc_image_compare(const struct rc_image *image, const unsigned char *memory,
                                      const unsigned char *packed, size_t period);

#endif
