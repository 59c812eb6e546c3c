/* mpi.h, with the conversions of handles to Fortran that the standard ABI of MPI 5 lacks. It has
 * conversions to int in their place. Outside that ABI, Open MPI defines MPI_ABI_VERSION as -1. */
#ifndef RC_ABI_H
#define RC_ABI_H

#include <mpi.h>

#if defined(MPI_ABI_VERSION) && MPI_ABI_VERSION > 0
#define MPI_Fint int
#define MPI_Comm_c2f MPI_Comm_toint
#define MPI_Request_f2c MPI_Request_fromint
#define MPI_Type_c2f MPI_Type_toint
#define MPI_Type_f2c MPI_Type_fromint
#define MPI_Win_c2f MPI_Win_toint
#define MPI_Win_f2c MPI_Win_fromint
#define PMPI_Win_c2f PMPI_Win_toint
#endif

#endif
