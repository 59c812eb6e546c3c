/* Counts the MPI objects that the program has made and not freed, by the call site that made them.
 */
#ifndef LAYER_OBJECTS_H
#define LAYER_OBJECTS_H

#include "layer/map.h"
#include "layer/trace_file.h"

#include <stdbool.h>

enum object_kind {
    OBJECT_MEMORY,
    OBJECT_DATATYPE,
    OBJECT_WINDOW,
    OBJECT_COMMUNICATOR,
    OBJECT_GROUP,
    OBJECT_INFO,
    OBJECT_OPERATOR,
};

/* `handle` is from HANDLE_KEY. `bytes` is the memory that the program asked for with it. */
void object_made(const struct call_site *site, enum object_kind kind, uint64_t handle,
                 uint64_t bytes);
/* Returns whether the program has no more references to it. */
bool object_freed(enum object_kind kind, uint64_t handle);

#endif
