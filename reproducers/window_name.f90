! MPI_Win_get_name returns the name that MPI_Win_set_name has set.
program window_name
    use mpi_f08
    implicit none
    character(len=MPI_MAX_OBJECT_NAME) :: name
    integer :: memory(1), length
    type(MPI_Win) :: win

    name = ''
    call MPI_Init()
    call MPI_Win_create(memory, 4_MPI_ADDRESS_KIND, 1, MPI_INFO_NULL, MPI_COMM_WORLD, win)
    call MPI_Win_set_name(win, 'halo')
    call MPI_Win_get_name(win, name, length)
    call MPI_Win_free(win)
    call MPI_Finalize()
    if (name /= 'halo') then
        print *, 'expected halo, found ', trim(name)
        stop 1
    end if
end program
