! Where MPI_SUBARRAYS_SUPPORTED is true, a put takes the elements of an array section in order.
program array_section
    use mpi_f08
    implicit none
    integer, asynchronous :: origin(4, 2), received(4)
    integer :: i, rank
    type(MPI_Win) :: win

    origin = reshape([(i, i = 1, 8)], [4, 2])
    received = 0
    call MPI_Init()
    if (.not. MPI_SUBARRAYS_SUPPORTED) call MPI_Abort(MPI_COMM_WORLD, 77)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Win_create(received, 16_MPI_ADDRESS_KIND, 1, MPI_INFO_NULL, MPI_COMM_WORLD, win)
    call MPI_Win_fence(0, win)
    call MPI_Put(origin(1:4:2, :), 4, MPI_INTEGER, 1 - rank, 0_MPI_ADDRESS_KIND, 4, MPI_INTEGER, win)
    call MPI_Win_fence(0, win)
    call MPI_Win_free(win)
    call MPI_Finalize()
    if (any(received /= [1, 3, 5, 7])) then
        print *, 'expected 1 3 5 7, found', received
        stop 1
    end if
end program
