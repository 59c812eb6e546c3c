/* How each datatype was made, as text from which a replay can make it again. docs/fuzzing.md has
 * the syntax. */
#ifndef LAYER_RECIPE_H
#define LAYER_RECIPE_H

#include "layer/shape.h"

enum { MOST_RECIPE_BYTES = 1 << 13 };

/* One argument of a constructor. */
struct list {
    int64_t count;
    struct numbers numbers;
};

struct construction {
    const char *constructor;
    struct list lists[8]; /* up to one without numbers */
    int64_t type_count;
    const MPI_Datatype *types;
};

struct recipe {
    const char *text; /* NULL if it is too long, or a part of the type was not seen to be made */
    uint64_t hash;
};

/* The text holds until the type is freed. */
struct recipe recipe_of(MPI_Datatype type);
void recipe_keep(MPI_Datatype type, const struct construction *construction);
void recipe_forget(MPI_Datatype type);

#endif
