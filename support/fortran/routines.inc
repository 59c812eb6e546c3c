! The body of a module, once for each binding. routines.h says what each routine does.
    use, intrinsic :: iso_c_binding
    implicit none
    private

    enum, bind(c)
        enumerator :: lock, lock_shared, lock_all, fence, pscw
    end enum

    type, bind(c) :: arguments
        integer(c_int) :: call, origin_count, origin_type, result_count, result_type
        integer(c_int) :: rank, count, win, from_bottom, in_sections, triplets(3, 2)
        integer(c_intptr_t) :: displacement
        type(c_ptr) :: origin, result, compare
    end type

    integer(MPI_ADDRESS_KIND), save :: deleted = 0, extra_state = 0
    integer, save :: deleted_from = 0

contains

    integer(c_int) function has_sections() bind(c, name=PREFIX//'has_sections')
        has_sections = merge(1, 0, MPI_SUBARRAYS_SUPPORTED)
    end function

    integer(c_int) function alloc_mem(bytes, memory) result(status) bind(c, name=PREFIX//'alloc_mem')
        integer(c_intptr_t), value, intent(in) :: bytes
        type(c_ptr), intent(out) :: memory

        call MPI_Alloc_mem(bytes, MPI_INFO_NULL, memory, status)
    end function

    integer(c_int) function free_mem(memory) result(status) bind(c, name=PREFIX//'free_mem')
        integer(c_int), intent(inout) :: memory(*)

        call MPI_Free_mem(memory, status)
    end function

    integer(c_int) function create(flavour, base, bytes, unit, parent, handle) result(status) &
        bind(c, name=PREFIX//'create')
        integer(c_int), value, intent(in) :: flavour, unit, parent
        type(c_ptr), intent(inout) :: base
        integer(c_intptr_t), value, intent(in) :: bytes
        integer(c_int), intent(out) :: handle
        integer(c_int), pointer, contiguous :: memory(:)
        HANDLE(MPI_Comm) :: comm
        HANDLE(MPI_Win) :: win

        comm = AS(MPI_Comm, parent)
        win = MPI_WIN_NULL
        if (flavour == MPI_WIN_FLAVOR_CREATE) then
            call c_f_pointer(base, memory, [bytes / c_sizeof(unit)])
            call MPI_Win_create(memory, bytes, unit, MPI_INFO_NULL, comm, win, status)
        else if (flavour == MPI_WIN_FLAVOR_ALLOCATE) then
            call MPI_Win_allocate(bytes, unit, MPI_INFO_NULL, comm, base, win, status)
        else if (flavour == MPI_WIN_FLAVOR_SHARED) then
            call MPI_Win_allocate_shared(bytes, unit, MPI_INFO_NULL, comm, base, win, status)
        else
            call MPI_Win_create_dynamic(MPI_INFO_NULL, comm, win, status)
        end if
        handle = VALUE_OF(win)
    end function

    integer(c_int) function free(handle) result(status) bind(c, name=PREFIX//'free')
        integer(c_int), intent(inout) :: handle
        HANDLE(MPI_Win) :: win

        win = AS(MPI_Win, handle)
        call MPI_Win_free(win, status)
        handle = VALUE_OF(win)
    end function

    integer(c_int) function reattach(handle, memory, bytes, address) result(status) &
        bind(c, name=PREFIX//'reattach')
        integer(c_int), value, intent(in) :: handle
        integer(c_int), intent(inout) :: memory(*)
        integer(c_intptr_t), value, intent(in) :: bytes
        integer(c_intptr_t), intent(out) :: address

        call MPI_Win_detach(AS(MPI_Win, handle), memory, status)
        if (status == MPI_SUCCESS) call MPI_Win_attach(AS(MPI_Win, handle), memory, bytes, status)
        if (status == MPI_SUCCESS) call MPI_Get_address(memory, address, status)
    end function

    integer(c_int) function shared_query(handle, rank, bytes, unit, base) result(status) &
        bind(c, name=PREFIX//'shared_query')
        integer(c_int), value, intent(in) :: handle, rank
        integer(c_intptr_t), intent(out) :: bytes
        integer(c_int), intent(out) :: unit
        type(c_ptr), intent(out) :: base

        call MPI_Win_shared_query(AS(MPI_Win, handle), rank, bytes, unit, base, status)
    end function

    integer(c_int) function post_and_start(win, origin, peer) result(status)
        HANDLE(MPI_Win), intent(in) :: win
        integer, intent(in) :: origin, peer
        HANDLE(MPI_Group) :: everyone, origins, targets

        call MPI_Win_get_group(win, everyone, status)
        if (status == MPI_SUCCESS) call MPI_Group_incl(everyone, 1, [origin], origins, status)
        if (status == MPI_SUCCESS) call MPI_Group_incl(everyone, 1, [peer], targets, status)
        if (status == MPI_SUCCESS) call MPI_Win_post(origins, 0, win, status)
        if (status == MPI_SUCCESS) call MPI_Win_start(targets, 0, win, status)
        if (status == MPI_SUCCESS) call MPI_Group_free(origins, status)
        if (status == MPI_SUCCESS) call MPI_Group_free(targets, status)
        if (status == MPI_SUCCESS) call MPI_Group_free(everyone, status)
    end function

    integer(c_int) function open_epoch(handle, mode, origin, peer) result(status) &
        bind(c, name=PREFIX//'open_epoch')
        integer(c_int), value, intent(in) :: handle, mode, origin, peer

        select case (mode)
        case (lock)
            call MPI_Win_lock(MPI_LOCK_EXCLUSIVE, peer, 0, AS(MPI_Win, handle), status)
        case (lock_shared)
            call MPI_Win_lock(MPI_LOCK_SHARED, peer, 0, AS(MPI_Win, handle), status)
        case (lock_all)
            call MPI_Win_lock_all(0, AS(MPI_Win, handle), status)
        case (fence)
            call MPI_Win_fence(MPI_MODE_NOPRECEDE, AS(MPI_Win, handle), status)
        case default
            status = post_and_start(AS(MPI_Win, handle), origin, peer)
        end select
    end function

    integer(c_int) function flush_peer(handle, peer) result(status) bind(c, name=PREFIX//'flush')
        integer(c_int), value, intent(in) :: handle, peer

        call MPI_Win_flush_local(peer, AS(MPI_Win, handle), status)
        if (status == MPI_SUCCESS) call MPI_Win_flush(peer, AS(MPI_Win, handle), status)
        if (status == MPI_SUCCESS) call MPI_Win_sync(AS(MPI_Win, handle), status)
    end function

    integer(c_int) function close_epoch(handle, mode, peer) result(status) &
        bind(c, name=PREFIX//'close_epoch')
        integer(c_int), value, intent(in) :: handle, mode, peer
        logical :: done

        select case (mode)
        case (lock, lock_shared)
            call MPI_Win_unlock(peer, AS(MPI_Win, handle), status)
        case (lock_all)
            call MPI_Win_unlock_all(AS(MPI_Win, handle), status)
        case (fence)
            call MPI_Win_fence(MPI_MODE_NOSUCCEED, AS(MPI_Win, handle), status)
        case default
            done = .false.
            call MPI_Win_complete(AS(MPI_Win, handle), status)
            if (status == MPI_SUCCESS) call MPI_Win_test(AS(MPI_Win, handle), done, status)
            if (status == MPI_SUCCESS .and. .not. done) call MPI_Win_wait(AS(MPI_Win, handle), status)
        end select
    end function

    ! The buffers are C's, and no Fortran code reads them, so they need not be asynchronous here.
    integer(c_int) function issue(a, handle) result(status) bind(c, name=PREFIX//'issue')
        type(arguments), intent(in) :: a
        integer(c_int), intent(out) :: handle
        integer(c_int), pointer, contiguous :: given(:, :), taken(:, :), compared(:)
        HANDLE(MPI_Datatype) :: element, origin_type, result_type
        HANDLE(MPI_Request) :: request
        HANDLE(MPI_Win) :: win

        element = MPI_INTEGER
        origin_type = AS(MPI_Datatype, a%origin_type)
        result_type = AS(MPI_Datatype, a%result_type)
        win = AS(MPI_Win, a%win)
        request = MPI_REQUEST_NULL
        call c_f_pointer(a%origin, given, [12, 4])
        call c_f_pointer(a%result, taken, [12, 4])
        if (a%call == 8) then
            call MPI_Fetch_and_op(given, taken, element, a%rank, a%displacement, MPI_SUM, win, status)
        else if (a%call == 9) then
            call c_f_pointer(a%compare, compared, [1])
            call MPI_Compare_and_swap(given, compared, taken, element, a%rank, a%displacement, win, &
                                      status)
        else if (a%from_bottom /= 0) then
#define ORIGIN MPI_BOTTOM
#define RESULT MPI_BOTTOM
#include "calls.inc"
#ifdef WITH_SECTIONS
        else if (a%in_sections /= 0) then
            associate (r => a%triplets(:, 1), c => a%triplets(:, 2))
#define ORIGIN given(r(1):r(2):r(3), c(1):c(2):c(3))
#define RESULT taken(r(1):r(2):r(3), c(1):c(2):c(3))
#include "calls.inc"
            end associate
#endif
        else
#define ORIGIN WHOLE(given)
#define RESULT WHOLE(taken)
#include "calls.inc"
        end if
        handle = VALUE_OF(request)
    end function

    integer(c_int) function get_attr(handle, key, value) result(status) &
        bind(c, name=PREFIX//'get_attr')
        integer(c_int), value, intent(in) :: handle, key
        integer(c_intptr_t), intent(out) :: value
        logical :: found

        call MPI_Win_get_attr(AS(MPI_Win, handle), key, value, found, status)
        if (.not. found) value = -1
    end function

    integer(c_int) function predefined(handle, values) result(status) &
        bind(c, name=PREFIX//'predefined')
        integer(c_int), value, intent(in) :: handle
        integer(c_intptr_t), intent(out) :: values(4)

        status = get_attr(handle, MPI_WIN_BASE, values(1))
        if (status == MPI_SUCCESS) status = get_attr(handle, MPI_WIN_SIZE, values(2))
        if (status == MPI_SUCCESS) status = get_attr(handle, MPI_WIN_DISP_UNIT, values(3))
        if (status == MPI_SUCCESS) status = get_attr(handle, MPI_WIN_CREATE_FLAVOR, values(4))
    end function

    ! It has no intents, because it must match the standard's interface.
    subroutine note_deletion(win, key, value, extra, status)
        HANDLE(MPI_Win) :: win
        integer :: key, status
        integer(MPI_ADDRESS_KIND) :: value, extra

        deleted_from = VALUE_OF(win)
        if (key /= MPI_KEYVAL_INVALID) deleted = value + extra
        status = MPI_SUCCESS
    end subroutine

    integer(c_intptr_t) function last_deleted(handle) bind(c, name=PREFIX//'last_deleted')
        integer(c_int), intent(out) :: handle

        handle = deleted_from
        last_deleted = deleted
    end function

    integer(c_int) function set_attr(handle, value, extra, key) result(status) &
        bind(c, name=PREFIX//'set_attr')
        integer(c_int), value, intent(in) :: handle
        integer(c_intptr_t), value, intent(in) :: value, extra
        integer(c_int), intent(out) :: key

        deleted = 0
        extra_state = extra
        call MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, note_deletion, key, extra_state, status)
        if (status == MPI_SUCCESS) call MPI_Win_set_attr(AS(MPI_Win, handle), key, value, status)
    end function

    integer(c_int) function extend_name(handle) result(status) bind(c, name=PREFIX//'extend_name')
        integer(c_int), value, intent(in) :: handle
        character(MPI_MAX_OBJECT_NAME) :: name
        integer :: length

        name = repeat('?', len(name))
        call MPI_Win_get_name(AS(MPI_Win, handle), name, length, status)
        name(length + 2:length + 6) = 'cells'
        if (status == MPI_SUCCESS) call MPI_Win_set_name(AS(MPI_Win, handle), name, status)
    end function
