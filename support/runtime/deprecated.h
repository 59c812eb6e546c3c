/* MPI 4 deprecates some calls, and a library may warn of each use. Earlier libraries lack their
 * successors. The layers use these too, so they call the PMPI names. */
#ifndef RC_DEPRECATED_H
#define RC_DEPRECATED_H

#include <mpi.h>

/* The name of a query of a datatype, such as PMPI_Type_size, in its form for MPI_Count. */
#if MPI_VERSION >= 4
#define RC_WITH_COUNTS(query) query##_c
#else
#define RC_WITH_COUNTS(query) query##_x
#endif

/* `size` counts the terminating NUL. */
static inline int rc_info_value(MPI_Info info, const char *key, int size, char *value, int *present)
{
#if MPI_VERSION >= 4
    return PMPI_Info_get_string(info, key, &size, value, present);
#else
    return PMPI_Info_get(info, key, size - 1, value, present);
#endif
}

#endif
