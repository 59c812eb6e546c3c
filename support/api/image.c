#include "support/api/image.h"

#include "support/runtime/check.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_PERIOD = 251 };

/* The comparand of an even element equals the old value. That of an odd one differs in a single
 * bit, which moves down from the top byte from one element to the next. */
static struct rc_value comparand(const struct rc_type *type, struct rc_value old, size_t index)
{
    const struct rc_field field = type->fields[0];
    const size_t bit = CHAR_BIT * (field.width - index / 2 % field.width) - 1;

    if (index % 2)
        old.fields[0].bits ^= field.number == RC_TRUTH ? 1 : UINT64_C(1) << bit;
    return old;
}

/* The same fields as unsigned integers, so that no bit is lost to a conversion. */
static struct rc_type as_bits(const struct rc_type *type)
{
    struct rc_type bits = *type;

    for (size_t i = 0; i < RC_COUNT(bits.fields); i++)
        if (bits.fields[i].number != RC_ABSENT)
            bits.fields[i].number = RC_UNSIGNED;
    return bits;
}

struct rc_text rc_data_text(const struct rc_transfer *transfer, const void *element)
{
    const struct rc_type bits = as_bits(transfer->type);
    return rc_element_text(transfer->values ? &bits : transfer->type, element);
}

static void store_bits(const struct rc_type *type, unsigned char *elements, size_t i, uint64_t bits)
{
    const struct rc_type raw = as_bits(type);
    rc_value_store(&raw, elements + i * type->extent,
                   &(struct rc_value){{{.bits = bits}, {.bits = bits}}});
}

static void copy_element(const struct rc_transfer *t, struct rc_data *data, size_t i)
{
    const struct rc_bits *row = &t->values[i / t->repeats];

    store_bits(t->type, data->old, i, row->old);
    store_bits(t->type, data->operand, i, row->operand);
    store_bits(t->type, data->compare, i, row->compare);
    store_bits(t->type, data->stored, i, row->stored);
}

/* A test's own datatype may read one element twice, so a value must follow from the element's index
 * in its buffer. It is halved, so that it can be added to any other without overflow. */
static struct rc_value value_at(const struct rc_transfer *t, uint64_t seed, enum rc_side_index side,
                                size_t i)
{
    const uint64_t bits = rc_mix(rc_mix(seed, side), t->index(t->c, side, i));
    const int64_t value = (int64_t)rc_field_extend(t->type->fields[0], bits);

    return (struct rc_value){{{.bits = (uint64_t)(value / 2)}}};
}

static void generate_element(const struct rc_transfer *t, struct rc_data *data, uint64_t seed,
                             size_t i)
{
    const size_t offset = i * t->type->extent;
    struct rc_value old;
    struct rc_value operand;

    if (t->index) {
        old = value_at(t, seed, RC_TARGET_SIDE, i);
        operand = value_at(t, seed, RC_ORIGIN_SIDE, i);
    } else {
        /* The first pairs are boundary values, which are the same for every rank and round. They
         * would hide data that went to the wrong rank, so they are used only on request. */
        rc_value_pair(t->op, t->type, seed, t->singles ? i : i + LONGEST_PERIOD, &old, &operand);
    }
    struct rc_value stored = rc_op_apply(t->op, t->type, &old, &operand);
    if (t->call->effect == RC_SWAPS) {
        const struct rc_value compare = comparand(t->type, old, i);
        rc_value_store(t->type, data->compare + offset, &compare);
        stored = i % 2 ? old : operand;
    }
    rc_value_store(t->type, data->old + offset, &old);
    rc_value_store(t->type, data->operand + offset, &operand);
    rc_value_store(t->type, data->stored + offset, &stored);
}

struct rc_data rc_data_make(const struct rc_transfer *transfer, int origin, int target)
{
    const uint64_t seed = rc_mix(rc_mix(transfer->seed, (uint64_t)origin), (uint64_t)target);
    const bool repeats = transfer->count > LONGEST_PERIOD && !transfer->values && !transfer->index;
    struct rc_data data = {.period = repeats ? LONGEST_PERIOD : transfer->count};
    const size_t bytes = data.period * transfer->type->extent;

    data.old = rc_alloc(4 * bytes, 1);
    data.operand = data.old + bytes;
    data.compare = data.operand + bytes;
    data.stored = data.compare + bytes;
    for (size_t i = 0; i < data.period; i++) {
        if (transfer->values)
            copy_element(transfer, &data, i);
        else
            generate_element(transfer, &data, seed, i);
    }
    return data;
}

void rc_data_free(struct rc_data *data)
{
    free(data->old);
}

static ptrdiff_t position_of(const struct rc_image *image, size_t index)
{
    if (image->transfer->index)
        return (ptrdiff_t)image->transfer->index(image->transfer->c, image->side, index);
    if (!image->layout->recipe)
        return (ptrdiff_t)index;
    return image->layout->recipe->place((ptrdiff_t)index, (ptrdiff_t)image->count);
}

static size_t offset_of(const struct rc_image *image, size_t index)
{
    return (size_t)(image->anchor + position_of(image, index) * (ptrdiff_t)image->type->extent);
}

struct rc_image rc_image_of(const struct rc_transfer *transfer, enum rc_side_index side,
                            const struct rc_layout *layout, unsigned char gap)
{
    struct rc_image image = {transfer,        side,
                             transfer->type,  layout ? layout : &rc_layouts[RC_PLAIN],
                             transfer->count, .gap = gap};
    ptrdiff_t lowest = 0;
    ptrdiff_t end = image.layout->recipe ? 0 : (ptrdiff_t)image.count;

    if (transfer->span)
        end = (ptrdiff_t)transfer->span;
    for (size_t i = 0; image.layout->recipe && i < image.count; i++) {
        const ptrdiff_t at = position_of(&image, i);
        lowest = at < lowest ? at : lowest;
        end = at >= end ? at + 1 : end;
    }
    image.anchor = -lowest * (ptrdiff_t)image.type->extent;
    image.bytes = (size_t)(end - lowest) * image.type->extent;
    return image;
}

void rc_image_fill(const struct rc_image *image, unsigned char *memory, const unsigned char *packed,
                   size_t period)
{
    const size_t extent = image->type->extent;

    if (!image->layout->recipe && !image->transfer->span) {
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

static bool is_nan(const struct rc_type *type, const void *element)
{
    const struct rc_value value = rc_value_load(type, element);

    return isnan(value.fields[0].real) &&
           (type->group != RC_GROUP_COMPLEX || isnan(value.fields[1].real));
}

/* Whether two elements have the same value, although their bytes differ. */
static bool count_as_equal(const struct rc_image *image, const void *a, const void *b)
{
    const struct rc_transfer *t = image->transfer;
    const bool computed =
        image->side == RC_TARGET_SIDE && (t->op == &rc_ops[RC_SUM] || t->op == &rc_ops[RC_PROD]);

    if (!t->values)
        return rc_elements_equal(t->type, a, b);
    return computed && is_nan(t->type, a) && is_nan(t->type, b);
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
            !count_as_equal(image, found + offset, wanted + offset))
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

    rc_image_fill(image, wanted, packed, period);
    if (memcmp(memory, wanted, image->bytes) != 0)
        difference = locate(image, memory, wanted);
    free(wanted);
    return difference;
}
