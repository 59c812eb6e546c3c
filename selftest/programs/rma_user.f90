! One BXOR through the Fortran bindings, and a datatype that is never freed.
program rma_user
  use mpi
  use iso_fortran_env, only: int64
  implicit none
  integer(int64), asynchronous :: cell(2), operand, old
  integer(MPI_ADDRESS_KIND), parameter :: bytes = 16, start = 0
  integer :: rank, win, pair, error

  cell = 0
  operand = 3
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Type_contiguous(2, MPI_INTEGER8, pair, error) ! lost_type
  call MPI_Win_create(cell, bytes, 8, MPI_INFO_NULL, MPI_COMM_WORLD, win, error)
  call MPI_Win_lock_all(0, win, error)
  call MPI_Fetch_and_op(operand, old, MPI_INTEGER8, 1 - rank, start, MPI_BXOR, win, error) ! fetch
  call MPI_Win_unlock_all(win, error)
  call MPI_Win_free(win, error)
  call MPI_Finalize(error)
end program rma_user
