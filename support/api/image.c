#include "support/api/image.h"

#include "support/runtime/check.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_PERIOD = 251 };

/* Even elements match. Odd ones differ in one bit, which moves from the top byte down. */
static struct rc_value comparand(const struct rc_type *type, struct rc_value old, size_t index)
{
    const struct rc_field field = type->fields[0];
    const size_t bit = CHAR_BIT * (field.width - index / 2 % field.width) - 1;

    if (index % 2)
        old.fields[0].bits ^= field.number == RC_TRUTH ? 1 : UINT64_C(1) << bit;
    return old;
}

struct rc_data rc_data_make(const struct rc_transfer *transfer, int origin, int target)
{
    const struct rc_type *type = transfer->type;
    const uint64_t seed = rc_mix(rc_mix(transfer->seed, (uint64_t)origin), (uint64_t)target);
    struct rc_data data = {.period =
                               transfer->count < LONGEST_PERIOD ? transfer->count : LONGEST_PERIOD};
    const size_t bytes = data.period * type->extent;

    data.old = rc_alloc(4 * bytes, 1);
    data.operand = data.old + bytes;
    data.compare = data.operand + bytes;
    data.stored = data.compare + bytes;
    for (size_t i = 0, offset = 0; i < data.period; i++, offset += type->extent) {
        struct rc_value old;
        struct rc_value operand;
        /* Boundary pairs are the same for every rank and round, so they are used only on request.
         */
        rc_value_pair(transfer->op, type, seed, transfer->singles ? i : i + LONGEST_PERIOD, &old,
                      &operand);
        struct rc_value stored = rc_op_apply(transfer->op, type, &old, &operand);
        if (transfer->call->effect == RC_SWAPS) {
            const struct rc_value compare = comparand(type, old, i);
            rc_value_store(type, data.compare + offset, &compare);
            stored = i % 2 ? old : operand;
        }
        rc_value_store(type, data.old + offset, &old);
        rc_value_store(type, data.operand + offset, &operand);
        rc_value_store(type, data.stored + offset, &stored);
    }
    return data;
}

void rc_data_free(struct rc_data *data)
{
    free(data->old);
}

static ptrdiff_t place_of(const struct rc_image *image, size_t index)
{
    if (!image->layout->recipe)
        return (ptrdiff_t)index;
    return image->layout->recipe->place((ptrdiff_t)index, (ptrdiff_t)image->count);
}

static size_t offset_of(const struct rc_image *image, size_t index)
{
    return (size_t)(image->anchor + place_of(image, index) * (ptrdiff_t)image->type->extent);
}

struct rc_image rc_image_of(const struct rc_transfer *transfer, const struct rc_layout *layout,
                            unsigned char gap)
{
    struct rc_image image = {transfer->type, layout ? layout : &rc_layouts[RC_PLAIN],
                             transfer->count, .gap = gap};
    ptrdiff_t lowest = 0;
    ptrdiff_t end = image.layout->recipe ? 0 : (ptrdiff_t)image.count;

    for (size_t i = 0; image.layout->recipe && i < image.count; i++) {
        const ptrdiff_t place = place_of(&image, i);
        lowest = place < lowest ? place : lowest;
        end = place >= end ? place + 1 : end;
    }
    image.anchor = -lowest * (ptrdiff_t)image.type->extent;
    image.bytes = (size_t)(end - lowest) * image.type->extent;
    return image;
}

void rc_image_draw(const struct rc_image *image, unsigned char *memory, const unsigned char *packed,
                   size_t period)
{
    const size_t extent = image->type->extent;

    if (!image->layout->recipe) {
        for (size_t i = 0; i < image->count; i += period) {
            const size_t run = image->count - i < period ? image->count - i : period;
            memcpy(memory + i * extent, packed, run * extent);
        }
        return;
    }
    memset(memory, image->gap, image->bytes);
    for (size_t i = 0, at = 0; i < image->count; i++, at = at + 1 < period ? at + 1 : 0)
        memcpy(memory + offset_of(image, i), packed + at * extent, extent);
}

/* Elements may differ in padding, so each is compared by value and then copied over `wanted`. What
 * differs after that is a gap. */
static struct rc_difference locate(const struct rc_image *image, const unsigned char *found,
                                   unsigned char *wanted)
{
    const size_t extent = image->type->extent;
    struct rc_difference d = {.where = RC_SAME};

    for (size_t i = 0; i < image->count; i++) {
        const size_t offset = offset_of(image, i);
        if (d.where == RC_SAME && memcmp(found + offset, wanted + offset, extent) != 0 &&
            !rc_elements_equal(image->type, found + offset, wanted + offset))
            d = (struct rc_difference){RC_IN_ELEMENT, .index = i, .offset = offset};
        memcpy(wanted + offset, found + offset, extent);
    }
    while (d.gap_offset < image->bytes && found[d.gap_offset] == wanted[d.gap_offset])
        d.gap_offset++;
    d.in_gap = d.gap_offset < image->bytes;
    if (d.in_gap && d.where == RC_SAME)
        d.where = RC_IN_GAP;
    return d;
}

struct rc_difference rc_image_compare(const struct rc_image *image, const unsigned char *memory,
                                      const unsigned char *packed, size_t period)
{
    unsigned char *wanted = rc_alloc(image->bytes, 1);
    struct rc_difference difference = {.where = RC_SAME};

    rc_image_draw(image, wanted, packed, period);
    if (memcmp(memory, wanted, image->bytes) != 0)
        difference = locate(image, memory, wanted);
    free(wanted);
    return difference;
}
