/* Lets --where take MPI's own names for calls, types and the rest. */
#ifndef HARNESS_MPI_NAMES_H
#define HARNESS_MPI_NAMES_H

/* "call=put type=int|uint64 flavour=dynamic" from
 * "call=MPI_Put, datatype=MPI_INT,MPI_UINT64_T flavor=MPI_Win_create_dynamic".
 * What it does not recognise it passes on in lower case, for check_where to refuse. */
const char *condition_in_traits(const char *typed);

#endif
