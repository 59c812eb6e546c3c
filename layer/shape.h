/* How each datatype lays its elements out, worked out from the arguments of its constructor. */
#ifndef LAYER_SHAPE_H
#define LAYER_SHAPE_H

#include "layer/runs.h"
#include "support/model/types.h"

struct shape {
    const struct rc_type *element; /* NULL if there are several, or it is none of the suite's */
    const char *layout;            /* the suite's that is most like it; NULL if it is predefined */
    int64_t extent;
    struct runs runs; /* of one instance */
};

/* It holds until the next call. */
const struct shape *shape_of(MPI_Datatype type);
void shape_keep(MPI_Datatype type, struct shape shape);
void shape_forget(MPI_Datatype type);

/* A constructor's array, whose items are int, MPI_Aint or MPI_Count. */
struct numbers {
    const void *items;
    size_t item_size;
    size_t step; /* 0 if one number stands for all */
};
#define EACH_OF(array) ((struct numbers){array, sizeof *(array), 1})
#define ALWAYS(number) ((struct numbers){&(number), sizeof(number), 0})
int64_t number_at(struct numbers numbers, int64_t index);

enum distance { IN_EXTENTS, IN_BYTES };

struct shape shape_duplicate(MPI_Datatype old);
struct shape shape_contiguous(int64_t count, MPI_Datatype old);
struct shape shape_vector(int64_t count, int64_t length, int64_t stride, enum distance distance,
                          MPI_Datatype old);
struct shape shape_indexed(int64_t count, struct numbers lengths, struct numbers starts,
                           enum distance distance, MPI_Datatype old);
struct shape shape_struct(int64_t count, struct numbers lengths, struct numbers starts,
                          const MPI_Datatype *types);
struct shape shape_resized(MPI_Datatype old, int64_t lower_bound, int64_t extent);
struct shape shape_subarray(int dimensions, struct numbers sizes, struct numbers lengths,
                            struct numbers starts, int order, MPI_Datatype old);

struct distribution {
    int rank;
    int dimensions;
    struct numbers sizes;
    const int *methods;
    const int *arguments;
    const int *grid;
    int order;
};
struct shape shape_darray(const struct distribution *distribution, MPI_Datatype old);

#endif
