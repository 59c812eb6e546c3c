/* What the program is doing in the rest of MPI. No handle is zero, so zero means none. */
#ifndef FAULTS_SURROUNDINGS_H
#define FAULTS_SURROUNDINGS_H

#include "call.h"

#include <stdatomic.h>

#pragma GCC visibility push(hidden)

extern struct surroundings {
    atomic_bool has_world, is_finalizing;
    _Atomic MPI_Comm merged_comm; /* the newest from MPI_Intercomm_merge */

    /* Begun since the program last waited for or tested any request, so surely still pending. */
    atomic_bool has_message, has_collective;
    _Atomic MPI_Comm wildcard_comm; /* of a receive with any tag */
} surroundings;

/* The start of the block from MPI_Alloc_mem that the address lies in, or NULL. */
const char *allocated_block_at(const void *address);

#pragma GCC visibility pop

#endif
