/* The circumstances in which a window was made. */
#ifndef FAULTS_CREATION_INFO_H
#define FAULTS_CREATION_INFO_H

#include "call.h"
#include "mapping.h"

#pragma GCC visibility push(hidden)

enum { MAPPED_RANKS = 8 };

struct creation_info {
    MPI_Comm comm; /* only to be compared: the program may have freed it */
    int rank, ranks;
    int world_size;                /* 0 without MPI_Init */
    int world_ranks[MAPPED_RANKS]; /* of the first ranks */
    bool is_merged;
    bool is_unordered;     /* accumulate_ordering is none */
    bool has_one_operator; /* accumulate_ops is same_op */
    bool has_blocking_fence;
    bool attaches_together; /* the hint coll_attach */

    const char *base;
    MPI_Aint size;
    enum memory memory;     /* MEMORY_ORDINARY if the library provides it */
    MPI_Aint previous_size; /* of the window freed last, if MPI_Win_create got the same base */

    unsigned long made_before, alive_before; /* other windows of the process */
};

struct creation_info creation_info_record(const struct call *call);
void creation_info_forget(const struct creation_info *creation);
bool windows_overlap(const struct creation_info *a, const struct creation_info *b);

#pragma GCC visibility pop

#endif
