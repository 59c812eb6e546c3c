! The routines of routines.h on the mpi_f08 module, whose handles are derived types.
#define PREFIX 'rc_f08_'
#define HANDLE(kind) type(kind)
#define AS(kind, value) kind(value)
#define VALUE_OF(handle) handle%MPI_VAL
#define WHOLE(array) array
#define WITH_SECTIONS

module rc_on_mpi_f08
    use mpi_f08
#include "routines.inc"
end module
