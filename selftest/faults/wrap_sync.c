/* Intercepts the synchronisation calls. */
#include "call.h"

int MPI_Win_fence(int asserts, MPI_Win win)
{
    const struct call call = {.id = CALL_FENCE, .asserts = asserts, .win = win};
    return dispatch(&call);
}

int MPI_Win_post(MPI_Group group, int asserts, MPI_Win win)
{
    const struct call call = {.id = CALL_POST, .group = group, .asserts = asserts, .win = win};
    return dispatch(&call);
}

int MPI_Win_start(MPI_Group group, int asserts, MPI_Win win)
{
    const struct call call = {.id = CALL_START, .group = group, .asserts = asserts, .win = win};
    return dispatch(&call);
}

int MPI_Win_complete(MPI_Win win)
{
    const struct call call = {.id = CALL_COMPLETE, .win = win};
    return dispatch(&call);
}

int MPI_Win_wait(MPI_Win win)
{
    const struct call call = {.id = CALL_WAIT, .win = win};
    return dispatch(&call);
}

int MPI_Win_test(MPI_Win win, int *flag)
{
    const struct call call = {.id = CALL_TEST, .win = win, .flag = flag};
    return dispatch(&call);
}

int MPI_Win_lock(int lock_type, int rank, int asserts, MPI_Win win)
{
    const struct call call = {
        .id = CALL_LOCK, .lock_type = lock_type, .rank = rank, .asserts = asserts, .win = win};
    return dispatch(&call);
}

int MPI_Win_unlock(int rank, MPI_Win win)
{
    const struct call call = {.id = CALL_UNLOCK, .rank = rank, .win = win};
    return dispatch(&call);
}

int MPI_Win_lock_all(int asserts, MPI_Win win)
{
    const struct call call = {.id = CALL_LOCK_ALL, .asserts = asserts, .win = win};
    return dispatch(&call);
}

int MPI_Win_unlock_all(MPI_Win win)
{
    const struct call call = {.id = CALL_UNLOCK_ALL, .win = win};
    return dispatch(&call);
}

int MPI_Win_flush(int rank, MPI_Win win)
{
    const struct call call = {.id = CALL_FLUSH, .rank = rank, .win = win};
    return dispatch(&call);
}

int MPI_Win_flush_all(MPI_Win win)
{
    const struct call call = {.id = CALL_FLUSH_ALL, .win = win};
    return dispatch(&call);
}

int MPI_Win_flush_local(int rank, MPI_Win win)
{
    const struct call call = {.id = CALL_FLUSH_LOCAL, .rank = rank, .win = win};
    return dispatch(&call);
}

int MPI_Win_flush_local_all(MPI_Win win)
{
    const struct call call = {.id = CALL_FLUSH_LOCAL_ALL, .win = win};
    return dispatch(&call);
}
