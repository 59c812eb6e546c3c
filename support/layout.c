#include "support/layout.h"

#include "support/check.h"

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
/* clang-format on */

const struct rc_layout rc_layouts[] = {
    {.name = "plain"},
    {"vector", .recipe = &vector},
    {"contiguous", .recipe = &contiguous},
    {"dup", .recipe = &duplicate},
    {"resized", .recipe = &resized},
    {"marked_lb", .recipe = &marked_lb},
    {"blocks", .recipe = &blocks},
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
