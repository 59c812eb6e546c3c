! The delete callback of an attribute gets the window that the attribute belongs to.
module callback
    use mpi
    implicit none
    integer :: given = -1
contains
    subroutine on_delete(win, key, value, state, error)
        integer :: win, key, error
        integer(MPI_ADDRESS_KIND) :: value, state

        given = win
        error = MPI_SUCCESS
    end subroutine
end module

program delete_callback
    use callback
    implicit none
    integer(MPI_ADDRESS_KIND), parameter :: zero = 0, bytes = 4
    integer :: memory(1), win, expected, key, error

    call MPI_Init(error)
    call MPI_Win_create(memory, bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, win, error)
    call MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, on_delete, key, zero, error)
    call MPI_Win_set_attr(win, key, zero, error)
    call MPI_Win_delete_attr(win, key, error)
    expected = win
    call MPI_Win_free_keyval(key, error)
    call MPI_Win_free(win, error)
    call MPI_Finalize(error)
    if (given /= expected) then
        print *, 'expected the handle', expected, 'and was given', given
        stop 1
    end if
end program
