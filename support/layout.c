#include "support/layout.h"

#include "support/check.h"

#include <stdlib.h>

const struct rc_amount rc_amounts[] = {{"few", 60}, {"many", 1212}, {"bulk", 20004}};

static MPI_Aint bytes_of(const struct rc_type *element, ptrdiff_t elements)
{
    return (MPI_Aint)elements * (MPI_Aint)element->extent;
}

/* Gives `inner` new bounds, in elements, and frees it. */
static MPI_Datatype resized(MPI_Datatype inner, const struct rc_type *element, int lower,
                            int extent)
{
    MPI_Datatype type;
    RC_MPI(
        MPI_Type_create_resized(inner, bytes_of(element, lower), bytes_of(element, extent), &type));
    RC_MPI(MPI_Type_free(&inner));
    return type;
}

static struct rc_shape build_contiguous(const struct rc_type *element, int n)
{
    struct rc_shape shape = {.count = n / 3};
    RC_MPI(MPI_Type_contiguous(3, element->mpi, &shape.type));
    return shape;
}

static struct rc_shape build_dup(const struct rc_type *element, int n)
{
    struct rc_shape shape = {.count = n};
    RC_MPI(MPI_Type_dup(element->mpi, &shape.type));
    return shape;
}

static ptrdiff_t place_every_other(ptrdiff_t i, ptrdiff_t n)
{
    (void)n;
    return 2 * i;
}

static struct rc_shape build_vector(const struct rc_type *element, int n)
{
    struct rc_shape shape = {.count = 1};
    RC_MPI(MPI_Type_vector(n, 1, 2, element->mpi, &shape.type));
    return shape;
}

/* A contiguous type whose extent, not its type map, makes the gaps. */
static struct rc_shape build_resized(const struct rc_type *element, int n)
{
    struct rc_shape shape = {.count = n};
    RC_MPI(MPI_Type_create_resized(element->mpi, 0, bytes_of(element, 2), &shape.type));
    return shape;
}

/* Lower bounds that are only markers move no data. */
static struct rc_shape build_marked(const struct rc_type *element, int n)
{
    return (struct rc_shape){resized(build_contiguous(element, n).type, element, -2, 3), n / 3};
}

static ptrdiff_t place_blocks(ptrdiff_t i, ptrdiff_t n)
{
    return i / (n / 4) * (n / 4 + 3) + i % (n / 4);
}

/* Four long blocks, where the vector has many short ones. */
static struct rc_shape build_blocks(const struct rc_type *element, int n)
{
    struct rc_shape shape = {.count = 1};
    RC_MPI(
        MPI_Type_create_hvector(4, n / 4, bytes_of(element, n / 4 + 3), element->mpi, &shape.type));
    return shape;
}

static ptrdiff_t place_backwards(ptrdiff_t i, ptrdiff_t n)
{
    (void)n;
    return -(i / 2) * 3 + i % 2;
}

static struct rc_shape build_backwards(const struct rc_type *element, int n)
{
    struct rc_shape shape = {.count = 1};
    RC_MPI(MPI_Type_vector(n / 2, 2, -3, element->mpi, &shape.type));
    return shape;
}

static ptrdiff_t place_indexed(ptrdiff_t i, ptrdiff_t n)
{
    static const ptrdiff_t places[] = {7, 8, 9, 0, 3, 4};
    (void)n;
    return i / 6 * 10 + places[i % 6];
}

/* Blocks of unequal length, out of order, one of them empty. */
static struct rc_shape build_indexed(const struct rc_type *element, int n)
{
    struct rc_shape shape = {.count = n / 6};
    RC_MPI(MPI_Type_indexed(4, (const int[]){3, 1, 0, 2}, (const int[]){7, 0, 2, 3}, element->mpi,
                            &shape.type));
    return shape;
}

static ptrdiff_t place_permuted(ptrdiff_t i, ptrdiff_t n)
{
    (void)n;
    return i ^ 2;
}

/* As large as its extent, yet not contiguous. */
static struct rc_shape build_permuted(const struct rc_type *element, int n)
{
    struct rc_shape shape = {.count = n / 4};
    RC_MPI(MPI_Type_create_indexed_block(2, 2, (const int[]){2, 0}, element->mpi, &shape.type));
    return shape;
}

static ptrdiff_t place_scattered(ptrdiff_t i, ptrdiff_t n)
{
    return 3 * (i % 2 ? i : n - 2 - i) + i % 3 % 2;
}

/* Lists every element, so the description of the type is as long as the data. */
static struct rc_shape build_scattered(const struct rc_type *element, int n)
{
    struct rc_shape shape = {.count = 1};
    MPI_Aint *offsets = rc_alloc((size_t)n, sizeof *offsets);

    for (int i = 0; i < n; i++)
        offsets[i] = bytes_of(element, place_scattered(i, n));
    RC_MPI(MPI_Type_create_hindexed_block(n, 1, offsets, element->mpi, &shape.type));
    free(offsets);
    return shape;
}

static ptrdiff_t place_struct(ptrdiff_t i, ptrdiff_t n)
{
    static const ptrdiff_t places[] = {0, 2, 3, 4};
    (void)n;
    return i / 4 * 6 + places[i % 4];
}

static struct rc_shape build_struct(const struct rc_type *element, int n)
{
    MPI_Datatype members[] = {element->mpi, build_contiguous(element, n).type};
    const MPI_Aint offsets[] = {0, bytes_of(element, 2)};
    MPI_Datatype type;

    RC_MPI(MPI_Type_create_struct(2, (const int[]){1, 1}, offsets, members, &type));
    RC_MPI(MPI_Type_free(&members[1]));
    return (struct rc_shape){resized(type, element, 0, 6), n / 4};
}

static ptrdiff_t place_subarray(ptrdiff_t i, ptrdiff_t n)
{
    (void)n;
    return (1 + i / 3) * 5 + 1 + i % 3;
}

static struct rc_shape build_subarray(const struct rc_type *element, int n)
{
    struct rc_shape shape = {.count = 1};
    RC_MPI(MPI_Type_create_subarray(2, (const int[]){n / 3 + 2, 5}, (const int[]){n / 3, 3},
                                    (const int[]){1, 1}, MPI_ORDER_C, element->mpi, &shape.type));
    return shape;
}

static ptrdiff_t place_darray(ptrdiff_t i, ptrdiff_t n)
{
    (void)n;
    return i / 2 * 4 + 2 + i % 2;
}

/* The share of process 1 of 2 in a cyclic distribution of pairs. */
static struct rc_shape build_darray(const struct rc_type *element, int n)
{
    struct rc_shape shape = {.count = 1};
    RC_MPI(MPI_Type_create_darray(2, 1, 1, (const int[]){2 * n},
                                  (const int[]){MPI_DISTRIBUTE_CYCLIC}, (const int[]){2},
                                  (const int[]){2}, MPI_ORDER_C, element->mpi, &shape.type));
    return shape;
}

static ptrdiff_t place_nested(ptrdiff_t i, ptrdiff_t n)
{
    (void)n;
    return i / 6 * 15 + i / 3 % 2 * 10 + i % 3 * 2;
}

static struct rc_shape build_nested(const struct rc_type *element, int n)
{
    MPI_Datatype inner = build_vector(element, 3).type;
    MPI_Datatype middle;
    struct rc_shape shape = {.count = 2};

    RC_MPI(MPI_Type_vector(2, 1, 2, inner, &middle));
    RC_MPI(MPI_Type_contiguous(n / 12, middle, &shape.type));
    RC_MPI(MPI_Type_free(&middle));
    RC_MPI(MPI_Type_free(&inner));
    return shape;
}

static ptrdiff_t place_transposed(ptrdiff_t i, ptrdiff_t n)
{
    return i % (n / 4) * 4 + i / (n / 4);
}

/* Columns of a matrix: the extent is smaller than the data, so the instances interleave. */
static struct rc_shape build_transposed(const struct rc_type *element, int n)
{
    MPI_Datatype column;
    RC_MPI(MPI_Type_vector(n / 4, 1, 4, element->mpi, &column));
    return (struct rc_shape){resized(column, element, 0, 1), 4};
}

/* One block that does not start at the buffer's address; libraries take it for contiguous. */
static struct rc_shape shifted(const struct rc_type *element, int n, int shift)
{
    const MPI_Aint offset = bytes_of(element, shift);
    struct rc_shape shape = {.count = 1};
    RC_MPI(MPI_Type_create_hindexed(1, &n, &offset, element->mpi, &shape.type));
    return shape;
}

static ptrdiff_t place_positive_lb(ptrdiff_t i, ptrdiff_t n)
{
    (void)n;
    return i + 2;
}

static struct rc_shape build_positive_lb(const struct rc_type *element, int n)
{
    return shifted(element, n, 2);
}

static ptrdiff_t place_negative_lb(ptrdiff_t i, ptrdiff_t n)
{
    (void)n;
    return i - 2;
}

static struct rc_shape build_negative_lb(const struct rc_type *element, int n)
{
    return shifted(element, n, -2);
}

const struct rc_layout rc_layouts[] = {
    {.name = "plain"},
    {.name = "vector", .place = place_every_other, .build = build_vector},
    {.name = "contiguous", .build = build_contiguous},
    {.name = "dup", .build = build_dup},
    {.name = "resized", .place = place_every_other, .build = build_resized},
    {.name = "marked_lb", .build = build_marked},
    {.name = "blocks", .place = place_blocks, .build = build_blocks},
    {.name = "backwards", .place = place_backwards, .build = build_backwards},
    {.name = "indexed", .place = place_indexed, .build = build_indexed},
    {.name = "permuted", .place = place_permuted, .build = build_permuted},
    {.name = "scattered", .place = place_scattered, .build = build_scattered},
    {.name = "struct", .place = place_struct, .build = build_struct},
    {.name = "subarray", .place = place_subarray, .build = build_subarray},
    {.name = "darray", .place = place_darray, .build = build_darray},
    {.name = "nested", .place = place_nested, .build = build_nested},
    {.name = "transposed", .place = place_transposed, .build = build_transposed},
    {.name = "positive_lb", .place = place_positive_lb, .build = build_positive_lb},
    {.name = "negative_lb", .place = place_negative_lb, .build = build_negative_lb},
    {.name = "freed", .place = place_every_other, .build = build_vector, .freed_at_once = true},
    {.name = "bottom", .build = build_contiguous, .absolute = true},
};
