#include "layer/shape.h"

#include "layer/map.h"
#include "support/runtime/deprecated.h"

#include <string.h>

/* With this many blocks, the description of a type is itself a long message. */
enum { LONG_LIST = 32 };

static struct map shapes = MAP_OF(uint64_t, struct shape);

/* For a type whose making was not seen, such as one from MPI_Type_create_f90_real. It is taken for
 * one piece, and not kept, because its freeing may not be seen either. */
static struct shape shape_from_library(MPI_Datatype type, const struct rc_type *element)
{
    MPI_Count size = 0;
    MPI_Count lower_bound = 0;
    MPI_Count extent = 0;
    MPI_Count start = 0;
    MPI_Count span = 0;

    RC_WITH_COUNTS(PMPI_Type_size)(type, &size);
    RC_WITH_COUNTS(PMPI_Type_get_extent)(type, &lower_bound, &extent);
    RC_WITH_COUNTS(PMPI_Type_get_true_extent)(type, &start, &span);
    return (struct shape){element, element || (size == extent && start == 0) ? NULL : "other",
                          extent,
                          runs_of(start, (uint64_t)(element ? extent : size), (uint64_t)span)};
}

static const struct rc_type *predefined(MPI_Datatype type)
{
    for (size_t i = 0; i < RC_TYPE_COUNT; i++)
        if (rc_types[i].mpi == type)
            return &rc_types[i];
    return NULL;
}

const struct shape *shape_of(MPI_Datatype type)
{
    static struct shape unseen;
    const struct shape *known = map_find(&shapes, &(uint64_t){HANDLE_KEY(type)});

    if (known)
        return known;
    unseen =
        type == MPI_DATATYPE_NULL ? (struct shape){0} : shape_from_library(type, predefined(type));
    if (unseen.element)
        *(struct shape *)map_at(&shapes, &(uint64_t){HANDLE_KEY(type)}) = unseen;
    return &unseen;
}

void shape_keep(MPI_Datatype type, struct shape shape)
{
    MPI_Count lower_bound = 0;
    MPI_Count extent = 0;

    RC_WITH_COUNTS(PMPI_Type_get_extent)(type, &lower_bound, &extent);
    shape.extent = extent;
    if (shape.runs.pieces == 1 && shape.runs.low != lower_bound)
        shape.layout = "marked_lb";
    else if (shape.runs.pieces == 1 && shape.runs.low != 0)
        shape.layout = shape.runs.low > 0 ? "positive_lb" : "negative_lb";
    *(struct shape *)map_at(&shapes, &(uint64_t){HANDLE_KEY(type)}) = shape;
}

void shape_forget(MPI_Datatype type)
{
    map_remove(&shapes, &(uint64_t){HANDLE_KEY(type)});
}

int64_t number_at(struct numbers numbers, int64_t index)
{
    const char *address =
        (const char *)numbers.items + (size_t)index * numbers.step * numbers.item_size;
    int32_t narrow = 0;
    int64_t wide = 0;

    if (numbers.item_size == sizeof narrow) {
        memcpy(&narrow, address, sizeof narrow);
        return narrow;
    }
    memcpy(&wide, address, sizeof wide);
    return wide;
}

static struct runs block_of(const struct shape *shape, int64_t length)
{
    return runs_repeated(shape->runs, length, shape->extent);
}

static struct shape built_on(const struct shape *old, const char *layout, struct runs runs)
{
    return (struct shape){old->element, old->runs.pieces > 1 ? "nested" : layout, .runs = runs};
}

struct shape shape_duplicate(MPI_Datatype old)
{
    struct shape shape = *shape_of(old);

    if (!shape.layout)
        shape.layout = "dup";
    return shape;
}

struct shape shape_contiguous(int64_t count, MPI_Datatype old)
{
    const struct shape *inner = shape_of(old);

    return built_on(inner, "contiguous", block_of(inner, count));
}

struct shape shape_vector(int64_t count, int64_t length, int64_t stride, enum distance distance,
                          MPI_Datatype old)
{
    const struct shape *inner = shape_of(old);
    const char *layout = stride < 0 ? "backwards" : length > count ? "blocks" : "vector";

    return built_on(inner, layout,
                    runs_repeated(block_of(inner, length), count,
                                  times(stride, distance == IN_BYTES ? 1 : inner->extent)));
}

struct shape shape_indexed(int64_t count, struct numbers lengths, struct numbers starts,
                           enum distance distance, MPI_Datatype old)
{
    const struct shape *inner = shape_of(old);
    const int64_t unit = distance == IN_BYTES ? 1 : inner->extent;
    struct runs runs = {0};

    for (int64_t i = 0; i < count; i++)
        runs = runs_joined(runs, runs_moved(block_of(inner, number_at(lengths, i)),
                                            times(number_at(starts, i), unit)));
    const bool dense = runs.pieces > 1 && (uint64_t)runs.high - (uint64_t)runs.low <= runs.bytes;
    return built_on(inner, count >= LONG_LIST ? "scattered" : dense ? "permuted" : "indexed", runs);
}

struct shape shape_struct(int64_t count, struct numbers lengths, struct numbers starts,
                          const MPI_Datatype *types)
{
    struct shape shape = {.layout = count >= LONG_LIST ? "scattered" : "struct"};

    for (int64_t i = 0; i < count; i++) {
        const struct shape *member = shape_of(types[i]);
        const struct runs block = block_of(member, number_at(lengths, i));
        if (block.pieces == 0) {
            shape.layout = "hollow_struct";
            continue;
        }
        shape.element =
            shape.runs.pieces == 0 || shape.element == member->element ? member->element : NULL;
        shape.runs = runs_joined(shape.runs, runs_moved(block, number_at(starts, i)));
    }
    return shape;
}

struct shape shape_resized(MPI_Datatype old, int64_t lower_bound, int64_t extent)
{
    struct shape shape = *shape_of(old);

    if (lower_bound < shape.runs.low)
        shape.layout = "marked_lb";
    else if (shape.runs.pieces > 1 && plus(lower_bound, extent) < shape.runs.high)
        shape.layout = "transposed";
    else if (shape.runs.pieces <= 1)
        shape.layout = "resized";
    return shape;
}

/* The dimension that is `rank` places from the one whose elements are neighbours. */
static int dimension_at(int rank, int dimensions, int order)
{
    return order == MPI_ORDER_C ? dimensions - 1 - rank : rank;
}

struct shape shape_subarray(int dimensions, struct numbers sizes, struct numbers lengths,
                            struct numbers starts, int order, MPI_Datatype old)
{
    const struct shape *inner = shape_of(old);
    struct runs runs = inner->runs;
    int64_t stride = inner->extent;

    for (int i = 0; i < dimensions; i++) {
        const int d = dimension_at(i, dimensions, order);
        runs = runs_moved(runs_repeated(runs, number_at(lengths, d), stride),
                          times(number_at(starts, d), stride));
        stride = times(stride, number_at(sizes, d));
    }
    return built_on(inner, "subarray", runs);
}

/* The grid of processes is in C's order, whatever the array's is. */
static int coordinate_in(const struct distribution *distribution, int dimension)
{
    int rank = distribution->rank;

    for (int d = distribution->dimensions - 1; d > dimension; d--)
        rank /= distribution->grid[d];
    return rank % distribution->grid[dimension];
}

/* Every method is a cyclic one with some length of block. */
static int64_t block_length(const struct distribution *distribution, int d)
{
    const int64_t size = number_at(distribution->sizes, d);

    if (distribution->methods[d] == MPI_DISTRIBUTE_NONE)
        return size;
    if (distribution->arguments[d] != MPI_DISTRIBUTE_DFLT_DARG)
        return distribution->arguments[d];
    if (distribution->methods[d] == MPI_DISTRIBUTE_CYCLIC)
        return 1;
    return (size + distribution->grid[d] - 1) / distribution->grid[d];
}

static struct runs share_of(const struct distribution *distribution, int d, struct runs row,
                            int64_t stride)
{
    const int64_t length = block_length(distribution, d);
    const int64_t start = length * coordinate_in(distribution, d);
    const int64_t period = length * distribution->grid[d];
    const int64_t left = number_at(distribution->sizes, d) - start;

    if (left <= 0 || period <= 0)
        return (struct runs){0};
    const struct runs whole =
        runs_repeated(runs_repeated(row, length, stride), left / period, times(period, stride));
    const struct runs last =
        runs_repeated(row, left % period < length ? left % period : length, stride);
    return runs_moved(runs_joined(whole, runs_moved(last, times(left - left % period, stride))),
                      times(start, stride));
}

struct shape shape_darray(const struct distribution *distribution, MPI_Datatype old)
{
    const struct shape *inner = shape_of(old);
    struct runs runs = inner->runs;
    int64_t stride = inner->extent;

    for (int i = 0; i < distribution->dimensions; i++) {
        const int d = dimension_at(i, distribution->dimensions, distribution->order);
        runs = share_of(distribution, d, runs, stride);
        stride = times(stride, number_at(distribution->sizes, d));
    }
    return built_on(inner, "darray", runs);
}
