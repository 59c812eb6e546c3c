/* The constructors of datatypes. */
#include "layer/access.h"
#include "layer/objects.h"
#include "layer/recipe.h"
#include "layer/wrap.h"

static void type_made(const struct call_site *site, MPI_Datatype type, struct shape shape,
                      const struct construction *construction)
{
    shape_keep(type, shape);
    recipe_keep(type, construction);
    object_made(site, OBJECT_DATATYPE, HANDLE_KEY(type), 0);
}

static void type_freed(const MPI_Datatype *type)
{
    access_forget();
    if (!type || !object_freed(OBJECT_DATATYPE, HANDLE_KEY(*type)))
        return;
    shape_forget(*type);
    recipe_forget(*type);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are lists and types. */
#define CONSTRUCTOR(name, parameters, arguments, ...) \
    WRAP(name, parameters, arguments, NOTHING, LOCKED(type_made(&site, *made, __VA_ARGS__)))

/* clang-format off */
#define ONE(number) {1, ALWAYS(number)}
#define LIST(count, array) {count, EACH_OF(array)}
#define MADE_BY(constructor, ...) &(struct construction){constructor, {__VA_ARGS__}, 1, &old}

/* Each exists again with the suffix _c, and MPI_Count for both kinds of number. */
#define CONSTRUCTORS(suffix, Count, Offset) \
    CONSTRUCTOR(Type_contiguous##suffix, \
        (Count count, MPI_Datatype old, MPI_Datatype *made), \
        (count, old, made), \
        shape_contiguous(count, old), \
        MADE_BY("contiguous", ONE(count))); \
    CONSTRUCTOR(Type_vector##suffix, \
        (Count count, Count length, Count stride, MPI_Datatype old, MPI_Datatype *made), \
        (count, length, stride, old, made), \
        shape_vector(count, length, stride, IN_EXTENTS, old), \
        MADE_BY("vector", ONE(count), ONE(length), ONE(stride))); \
    CONSTRUCTOR(Type_create_hvector##suffix, \
        (Count count, Count length, Offset stride, MPI_Datatype old, MPI_Datatype *made), \
        (count, length, stride, old, made), \
        shape_vector(count, length, stride, IN_BYTES, old), \
        MADE_BY("hvector", ONE(count), ONE(length), ONE(stride))); \
    CONSTRUCTOR(Type_indexed##suffix, \
        (Count count, const Count lengths[], const Count starts[], MPI_Datatype old, \
         MPI_Datatype *made), \
        (count, lengths, starts, old, made), \
        shape_indexed(count, EACH_OF(lengths), EACH_OF(starts), IN_EXTENTS, old), \
        MADE_BY("indexed", LIST(count, lengths), LIST(count, starts))); \
    CONSTRUCTOR(Type_create_hindexed##suffix, \
        (Count count, const Count lengths[], const Offset starts[], MPI_Datatype old, \
         MPI_Datatype *made), \
        (count, lengths, starts, old, made), \
        shape_indexed(count, EACH_OF(lengths), EACH_OF(starts), IN_BYTES, old), \
        MADE_BY("hindexed", LIST(count, lengths), LIST(count, starts))); \
    CONSTRUCTOR(Type_create_indexed_block##suffix, \
        (Count count, Count length, const Count starts[], MPI_Datatype old, MPI_Datatype *made), \
        (count, length, starts, old, made), \
        shape_indexed(count, ALWAYS(length), EACH_OF(starts), IN_EXTENTS, old), \
        MADE_BY("indexed_block", ONE(length), LIST(count, starts))); \
    CONSTRUCTOR(Type_create_hindexed_block##suffix, \
        (Count count, Count length, const Offset starts[], MPI_Datatype old, MPI_Datatype *made), \
        (count, length, starts, old, made), \
        shape_indexed(count, ALWAYS(length), EACH_OF(starts), IN_BYTES, old), \
        MADE_BY("hindexed_block", ONE(length), LIST(count, starts))); \
    CONSTRUCTOR(Type_create_struct##suffix, \
        (Count count, const Count lengths[], const Offset starts[], const MPI_Datatype types[], \
         MPI_Datatype *made), \
        (count, lengths, starts, types, made), \
        shape_struct(count, EACH_OF(lengths), EACH_OF(starts), types), \
        &(struct construction){"struct", {LIST(count, lengths), LIST(count, starts)}, count, types}); \
    CONSTRUCTOR(Type_create_resized##suffix, \
        (MPI_Datatype old, Offset lower_bound, Offset extent, MPI_Datatype *made), \
        (old, lower_bound, extent, made), \
        shape_resized(old, lower_bound, extent), \
        MADE_BY("resized", ONE(lower_bound), ONE(extent))); \
    CONSTRUCTOR(Type_create_subarray##suffix, \
        (int dimensions, const Count sizes[], const Count lengths[], const Count starts[], \
         int order, MPI_Datatype old, MPI_Datatype *made), \
        (dimensions, sizes, lengths, starts, order, old, made), \
        shape_subarray(dimensions, EACH_OF(sizes), EACH_OF(lengths), EACH_OF(starts), order, old), \
        MADE_BY("subarray", LIST(dimensions, sizes), LIST(dimensions, lengths), \
                LIST(dimensions, starts), ONE(order))); \
    CONSTRUCTOR(Type_create_darray##suffix, \
        (int size, int rank, int dimensions, const Count sizes[], const int methods[], \
         const int lengths[], const int grid[], int order, MPI_Datatype old, MPI_Datatype *made), \
        (size, rank, dimensions, sizes, methods, lengths, grid, order, old, made), \
        shape_darray(&(struct distribution){rank, dimensions, EACH_OF(sizes), methods, lengths, \
                                            grid, order}, old), \
        MADE_BY("darray", ONE(size), ONE(rank), LIST(dimensions, sizes), \
                LIST(dimensions, methods), LIST(dimensions, lengths), LIST(dimensions, grid), \
                ONE(order)))
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

CONSTRUCTORS(, int, MPI_Aint);
#ifdef HAVE_MPI_PUT_C
CONSTRUCTORS(_c, MPI_Count, MPI_Count);
#endif

CONSTRUCTOR(Type_dup, (MPI_Datatype old, MPI_Datatype *made), (old, made), shape_duplicate(old),
            MADE_BY("dup", {0}));

WRAP_WITH(NESTED_TOO, Type_free, (MPI_Datatype * type), (type), LOCKED(type_freed(type)), NOTHING);
