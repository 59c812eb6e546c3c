/* Intercepts the calls that make, query and free windows. */
#include "call.h"

#include <stddef.h>

int MPI_Win_create(void *base, MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm,
                   MPI_Win *win)
{
    const struct call call = {
        .id = CALL_CREATE, .win = MPI_WIN_NULL, .create = {base, size, disp_unit, info, comm, win}};
    return dispatch(&call);
}

int MPI_Win_allocate(MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm, void *base,
                     MPI_Win *win)
{
    const struct call call = {.id = CALL_ALLOCATE,
                              .win = MPI_WIN_NULL,
                              .create = {base, size, disp_unit, info, comm, win}};
    return dispatch(&call);
}

int MPI_Win_create_dynamic(MPI_Info info, MPI_Comm comm, MPI_Win *win)
{
    const struct call call = {
        .id = CALL_CREATE_DYNAMIC, .win = MPI_WIN_NULL, .create = {NULL, 0, 1, info, comm, win}};
    return dispatch(&call);
}

int MPI_Win_allocate_shared(MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm, void *base,
                            MPI_Win *win)
{
    const struct call call = {.id = CALL_ALLOCATE_SHARED,
                              .win = MPI_WIN_NULL,
                              .create = {base, size, disp_unit, info, comm, win}};
    return dispatch(&call);
}

int MPI_Win_attach(MPI_Win win, void *base, MPI_Aint size)
{
    const struct call call = {.id = CALL_ATTACH, .win = win, .attach = {base, size}};
    return dispatch(&call);
}

int MPI_Win_detach(MPI_Win win, const void *base)
{
    const struct call call = {.id = CALL_DETACH, .win = win, .detached_base = base};
    return dispatch(&call);
}

int MPI_Win_shared_query(MPI_Win win, int rank, MPI_Aint *size, int *disp_unit, void *base)
{
    const struct call call = {
        .id = CALL_SHARED_QUERY, .win = win, .rank = rank, .query = {size, disp_unit, base}};
    return dispatch(&call);
}

int MPI_Win_get_attr(MPI_Win win, int key, void *value, int *flag)
{
    const struct call call = {
        .id = CALL_GET_ATTR, .win = win, .attribute = {key, value}, .flag = flag};
    return dispatch(&call);
}

int MPI_Win_get_group(MPI_Win win, MPI_Group *group)
{
    const struct call call = {.id = CALL_GET_GROUP, .win = win, .group_out = group};
    return dispatch(&call);
}

int MPI_Win_get_info(MPI_Win win, MPI_Info *info)
{
    const struct call call = {.id = CALL_GET_INFO, .win = win, .info_out = info};
    return dispatch(&call);
}

/* In MPICH and in the standard ABI it is a macro, which no layer can reach. */
#ifndef MPI_Win_c2f
MPI_Fint MPI_Win_c2f(MPI_Win win)
{
    MPI_Fint handle = 0;
    const struct call call = {.id = CALL_C2F, .win = win, .fortran_handle = &handle};

    dispatch(&call);
    return handle;
}
#endif

int MPI_Win_free(MPI_Win *win)
{
    const struct call call = {.id = CALL_FREE, .win = win ? *win : MPI_WIN_NULL, .freed_win = win};
    return dispatch(&call);
}
