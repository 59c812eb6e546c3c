/* The traits of the groups that MPI_Win_post and MPI_Win_start are given. */
#ifndef LAYER_GROUPS_H
#define LAYER_GROUPS_H

#include <mpi.h>

/* -1 for MPI_GROUP_NULL. */
int group_size(MPI_Group group);

/* These return strings that last. */
const char *post_traits(MPI_Group group);
const char *start_traits(MPI_Win win, MPI_Group group);

/* Counts a barrier, or another call in which all ranks wait for each other. After one, a post for
 * the next epoch is taken not to arrive early. */
void groups_record_barrier(void);

#endif
