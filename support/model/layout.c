#include "support/model/layout.h"

#include "support/runtime/check.h"

#include <stdlib.h>

const struct rc_amount rc_amounts[] = {{"few", 60}, {"many", 1212}, {"bulk", 20004}};

/* A recipe is compiled, and also kept as text for reproducers. Its statements make `type` from n
 * elements of type `old` and size `extent`. A constructor that fails leaves the type null, which
 * the commit then reports. */
#define RECIPE(name, granule, place, instances, ...)                                            \
    static ptrdiff_t place_##name(ptrdiff_t i, ptrdiff_t n)                                     \
    {                                                                                           \
        (void)n;                                                                                \
        return place;                                                                           \
    }                                                                                           \
    static int instances_##name(int n)                                                          \
    {                                                                                           \
        (void)n;                                                                                \
        return instances;                                                                       \
    }                                                                                           \
    static MPI_Datatype make_##name(int n, MPI_Datatype old, MPI_Aint extent)                   \
    {                                                                                           \
        MPI_Datatype type = MPI_DATATYPE_NULL;                                                  \
        (void)n, (void)extent;                                                                  \
        __VA_ARGS__;                                                                            \
        return type;                                                                            \
    }                                                                                           \
    static const struct rc_recipe name = {#name,       granule, place_##name, instances_##name, \
                                          make_##name, #place,  #__VA_ARGS__}

/* clang-format off */
RECIPE(contiguous, 3, i, n / 3,
       MPI_Type_contiguous(3, old, &type));

RECIPE(duplicate, 1, i, n,
       MPI_Type_dup(old, &type));

RECIPE(vector, 1, 2 * i, 1,
       MPI_Type_vector(n, 1, 2, old, &type));

/* A contiguous type whose extent, not its type map, makes the gaps. */
RECIPE(resized, 1, 2 * i, n,
       MPI_Type_create_resized(old, 0, 2 * extent, &type));

/* Lower bounds that are only markers move no data. */
RECIPE(marked_lb, 3, i, n / 3,
       MPI_Datatype three;
       MPI_Type_contiguous(3, old, &three);
       MPI_Type_create_resized(three, -2 * extent, 3 * extent, &type);
       MPI_Type_free(&three));

/* Four long blocks, where the vector has many short ones. */
RECIPE(blocks, 4, i / (n / 4) * (n / 4 + 3) + i % (n / 4), 1,
       MPI_Type_create_hvector(4, n / 4, (n / 4 + 3) * extent, old, &type));

RECIPE(backwards, 2, -(i / 2) * 3 + i % 2, 1,
       MPI_Type_vector(n / 2, 2, -3, old, &type));

/* Blocks of unequal length, out of order, one of them empty. */
RECIPE(indexed, 6, i / 6 * 10 + (i % 6 < 3 ? 7 + i % 6 : i % 6 == 3 ? 0 : i % 6 - 1), n / 6,
       MPI_Type_indexed(4, (int[]){3, 1, 0, 2}, (int[]){7, 0, 2, 3}, old, &type));

/* As large as its extent, yet not contiguous. */
RECIPE(permuted, 4, i ^ 2, n / 4,
       MPI_Type_create_indexed_block(2, 2, (int[]){2, 0}, old, &type));

/* Lists every element, so the description of the type is as long as the data. */
RECIPE(scattered, 2, 3 * (i % 2 ? i : n - 2 - i) + i % 3 % 2, 1,
       MPI_Aint *at = calloc((size_t)n + 1, sizeof *at);
       for (int i = 0; at && i < n; i++) at[i] = place_scattered(i, n) * extent;
       MPI_Type_create_hindexed_block(n, 1, at, old, &type);
       free(at));

RECIPE(structure, 4, i / 4 * 6 + i % 4 + (i % 4 > 0), n / 4,
       MPI_Datatype three;
       MPI_Datatype both;
       MPI_Type_contiguous(3, old, &three);
       MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 2 * extent},
                              (MPI_Datatype[]){old, three}, &both);
       MPI_Type_create_resized(both, 0, 6 * extent, &type);
       MPI_Type_free(&three);
       MPI_Type_free(&both));

RECIPE(subarray, 3, (1 + i / 3) * 5 + 1 + i % 3, 1,
       MPI_Type_create_subarray(2, (int[]){n / 3 + 2, 5}, (int[]){n / 3, 3}, (int[]){1, 1},
                                MPI_ORDER_C, old, &type));

/* The share of process 1 of 2 in a cyclic distribution of pairs. */
RECIPE(darray, 2, i / 2 * 4 + 2 + i % 2, 1,
       MPI_Type_create_darray(2, 1, 1, (int[]){2 * n}, (int[]){MPI_DISTRIBUTE_CYCLIC}, (int[]){2},
                              (int[]){2}, MPI_ORDER_C, old, &type));

RECIPE(nested, 12, i / 6 * 15 + i / 3 % 2 * 10 + i % 3 * 2, 2,
       MPI_Datatype inner;
       MPI_Datatype middle;
       MPI_Type_vector(3, 1, 2, old, &inner);
       MPI_Type_vector(2, 1, 2, inner, &middle);
       MPI_Type_contiguous(n / 12, middle, &type);
       MPI_Type_free(&middle);
       MPI_Type_free(&inner));

/* Columns of a matrix: the extent is smaller than the data, so the instances interleave. */
RECIPE(transposed, 4, i % (n / 4) * 4 + i / (n / 4), 4,
       MPI_Datatype column;
       MPI_Type_vector(n / 4, 1, 4, old, &column);
       MPI_Type_create_resized(column, 0, extent, &type);
       MPI_Type_free(&column));

/* One block that does not start at the buffer's address; libraries take it for contiguous. */
RECIPE(positive_lb, 1, i + 2, 1,
       MPI_Type_create_hindexed(1, &n, (MPI_Aint[]){2 * extent}, old, &type));

RECIPE(negative_lb, 1, i - 2, 1,
       MPI_Type_create_hindexed(1, &n, (MPI_Aint[]){-2 * extent}, old, &type));

/* The rare ones. First, types that run backwards without a gap. */
RECIPE(reversed, 1, -i, 1,
       MPI_Type_create_hvector(n, 1, -extent, old, &type));

RECIPE(descending, 2, n - 2 - i / 2 * 2 + i % 2, 1,
       int *at = calloc((size_t)n + 1, sizeof *at);
       for (int i = 0; at && i < n / 2; i++) at[i] = n - 2 - 2 * i;
       MPI_Type_create_indexed_block(n / 2, 2, at, old, &type);
       free(at));

RECIPE(negative_extent, 1, -i, n,
       MPI_Type_create_resized(old, 0, -extent, &type));

/* Types that look scattered and are contiguous. */
RECIPE(dense_vector, 2, i, 1,
       MPI_Type_vector(n / 2, 2, 2, old, &type));

RECIPE(one_block, 1, i, 1,
       MPI_Type_vector(1, n, -7, old, &type));

RECIPE(empty_ends, 1, i, 1,
       MPI_Type_indexed(3, (int[]){0, n, 0}, (int[]){-7, 0, n + 9}, old, &type));

RECIPE(long_extent, 1, i, 1,
       MPI_Datatype all;
       MPI_Type_contiguous(n, old, &all);
       MPI_Type_create_resized(all, 0, (n + 5) * extent, &type);
       MPI_Type_free(&all));

RECIPE(zero_extent, 1, i, 1,
       MPI_Datatype all;
       MPI_Type_contiguous(n, old, &all);
       MPI_Type_create_resized(all, 0, 0, &type);
       MPI_Type_free(&all));

RECIPE(raised_lb, 3, i, n / 3,
       MPI_Datatype three;
       MPI_Type_contiguous(3, old, &three);
       MPI_Type_create_resized(three, 2 * extent, 3 * extent, &type);
       MPI_Type_free(&three));

RECIPE(shifted_pairs, 2, i + 3, n / 2,
       MPI_Type_create_hindexed(1, (int[]){2}, (MPI_Aint[]){3 * extent}, old, &type));

/* Types that look contiguous and are scattered. */
RECIPE(spaced_run, 2, 3 * i, n / 2,
       MPI_Datatype spaced;
       MPI_Type_create_resized(old, -extent, 3 * extent, &spaced);
       MPI_Type_contiguous(2, spaced, &type);
       MPI_Type_free(&spaced));

/* The last element of one instance touches the first of the next. */
RECIPE(vectors, 2, i / 2 * 4 + i % 2 * 3, n / 2,
       MPI_Type_vector(2, 1, 3, old, &type));

/* Equally spaced blocks of 1, 2 and 3 elements, which only look like a vector. */
RECIPE(ragged, 6, i / 6 * 12 + (i % 6 < 1 ? 0 : i % 6 < 3 ? 3 + i % 6 : 5 + i % 6), 1,
       int *lengths = calloc((size_t)n + 1, sizeof *lengths);
       for (int i = 0; lengths && i < n / 2; i++) lengths[i] = 1 + i % 3;
       for (int i = 0; lengths && i < n / 2; i++) lengths[n / 2 + i] = 4 * i;
       MPI_Type_indexed(n / 2, lengths, lengths ? lengths + n / 2 : NULL, old, &type);
       free(lengths));

/* A stride that does not fit in 16 bits. */
RECIPE(far_blocks, 2, i + i / (n / 2) * 17000, 1,
       MPI_Type_vector(2, n / 2, n / 2 + 17000, old, &type));

/* Members in falling order, one with no blocks and one with no elements. */
RECIPE(hollow_struct, 3, i / 3 * 6 + (i % 3 == 2 ? 0 : 3 + i % 3 * 2), n / 3,
       MPI_Datatype two;
       MPI_Datatype none;
       MPI_Datatype all;
       MPI_Type_vector(2, 1, 2, old, &two);
       MPI_Type_contiguous(0, old, &none);
       MPI_Type_create_struct(4, (int[]){0, 1, 1, 1}, (MPI_Aint[]){extent, 3 * extent, extent, 0},
                              (MPI_Datatype[]){old, two, none, old}, &all);
       MPI_Type_create_resized(all, 0, 6 * extent, &type);
       MPI_Type_free(&two);
       MPI_Type_free(&none);
       MPI_Type_free(&all));

/* Six loops inside each other, where libraries keep room for about five. */
RECIPE(deep, 64, i % 2 * 2 + i / 2 % 2 * 5 + i / 4 % 2 * 11 + i / 8 % 2 * 23 + i / 16 % 2 * 47 +
                 i / 32 % 2 * 95 + i / 64 * 184, n / 64,
       MPI_Type_dup(old, &type);
       for (MPI_Aint stride = 2; stride <= 95; stride = 2 * stride + 1) {
           MPI_Datatype inner = type;
           MPI_Type_create_hvector(2, 1, stride * extent, inner, &type);
           MPI_Type_free(&inner);
       });

/* Many levels that add nothing, around a vector that was committed and is gone. */
RECIPE(wrapped, 1, 2 * i, 1,
       MPI_Type_vector(n, 1, 2, old, &type);
       MPI_Type_commit(&type);
       for (int level = 0; level < 20; level++) {
           MPI_Datatype inner = type;
           if (level % 2) MPI_Type_dup(inner, &type); else MPI_Type_contiguous(1, inner, &type);
           MPI_Type_free(&inner);
       });

RECIPE(decoded, 1, 3 * i, 1,
       MPI_Datatype inner;
       MPI_Datatype outer;
       MPI_Type_vector(n, 1, 3, old, &inner);
       MPI_Type_contiguous(2, inner, &outer);
       MPI_Type_free(&inner);
       MPI_Type_get_contents(outer, 1, 0, 1, (int[]){0}, (MPI_Aint[]){0}, &type);
       MPI_Type_free(&outer));

/* One row of a matrix: contiguous data inside the bounds of the whole. */
RECIPE(subarray_row, 1, n + 3 + i, 1,
       MPI_Type_create_subarray(2, (int[]){3, n + 2}, (int[]){1, n}, (int[]){1, 1}, MPI_ORDER_C,
                                old, &type));

RECIPE(subarrays_3d, 8, i / 8 * 36 + 1 + i % 2 + (2 + i / 2 % 2) * 3 + i / 4 % 2 * 12, n / 8,
       MPI_Type_create_subarray(3, (int[]){3, 4, 3}, (int[]){2, 2, 2}, (int[]){1, 2, 0},
                                MPI_ORDER_FORTRAN, old, &type));

/* The last of 2 by 2 processes, whose blocks are smaller than the others'. */
RECIPE(darray_2d, 2, 3 + i % 2 + (n / 2 + 1 + i / 2) * 5, 1,
       MPI_Type_create_darray(4, 3, 2, (int[]){5, n + 1},
                              (int[]){MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_BLOCK},
                              (int[]){MPI_DISTRIBUTE_DFLT_DARG, MPI_DISTRIBUTE_DFLT_DARG},
                              (int[]){2, 2}, MPI_ORDER_FORTRAN, old, &type));
/* clang-format on */

const struct rc_layout rc_layouts[] = {
    {.name = "plain"},
    {"vector", .recipe = &vector},
    {"contiguous", .recipe = &contiguous},
    {"dup", .recipe = &duplicate},
    {"resized", .recipe = &resized},
    {"marked_lb", .recipe = &marked_lb},
    [RC_BLOCKS] = {"blocks", .recipe = &blocks},
    {"backwards", .recipe = &backwards},
    {"indexed", .recipe = &indexed},
    {"permuted", .recipe = &permuted},
    {"scattered", .recipe = &scattered},
    {"struct", .recipe = &structure},
    {"subarray", .recipe = &subarray},
    {"darray", .recipe = &darray},
    {"nested", .recipe = &nested},
    {"transposed", .recipe = &transposed},
    {"positive_lb", .recipe = &positive_lb},
    {"negative_lb", .recipe = &negative_lb},
    {"freed", &vector, .freed_at_once = true},
    {"bottom", &contiguous, .absolute = true},

    {"reversed", .recipe = &reversed},
    {"descending", .recipe = &descending},
    {"negative_extent", .recipe = &negative_extent},
    {"dense_vector", .recipe = &dense_vector},
    {"one_block", .recipe = &one_block},
    {"empty_ends", .recipe = &empty_ends},
    {"long_extent", .recipe = &long_extent},
    {"zero_extent", .recipe = &zero_extent},
    {"raised_lb", .recipe = &raised_lb},
    {"shifted_pairs", .recipe = &shifted_pairs},
    {"spaced_run", .recipe = &spaced_run},
    {"vectors", .recipe = &vectors},
    {"ragged", .recipe = &ragged},
    {"far_blocks", .recipe = &far_blocks},
    {"hollow_struct", .recipe = &hollow_struct},
    {"deep", .recipe = &deep},
    {"wrapped", .recipe = &wrapped},
    {"decoded", .recipe = &decoded},
    {"subarray_row", .recipe = &subarray_row},
    {"subarrays_3d", .recipe = &subarrays_3d},
    {"darray_2d", .recipe = &darray_2d},
    {"freed_contiguous", &contiguous, .freed_at_once = true},
    {"freed_nested", &nested, .freed_at_once = true},
    {"bottom_vector", &vector, .absolute = true},
    {"bottom_freed", &backwards, .freed_at_once = true, .absolute = true},
};

struct rc_shape rc_layout_build(const struct rc_layout *layout, const struct rc_type *element,
                                int n)
{
    rc_watchdog_call("MPI_Type_create");
    MPI_Datatype type = layout->recipe->make(n, element->mpi, (MPI_Aint)element->extent);
    return (struct rc_shape){type, layout->recipe->instances(n)};
}

struct rc_shape rc_shape_at_address(struct rc_shape relative, const void *address)
{
    struct rc_shape absolute = {.count = 1};
    MPI_Aint start;

    RC_MPI(MPI_Get_address(address, &start));
    RC_MPI(MPI_Type_create_hindexed(1, &relative.count, &start, relative.type, &absolute.type));
    RC_MPI(MPI_Type_free(&relative.type));
    return absolute;
}
