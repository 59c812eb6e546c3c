! The routines of routines.h on the mpi module, whose handles are integers.
#define PREFIX 'rc_mpi_'
#define HANDLE(kind) integer
#define AS(kind, value) value
#define VALUE_OF(handle) handle
! This module need not declare buffers of any rank, so all are scalars, as MPI_BOTTOM is.
#define WHOLE(array) array(1, 1)

module rc_on_mpi
    use mpi
#include "routines.inc"
end module
