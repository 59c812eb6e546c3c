/* Intercepts the communication calls. */
#include "call.h"

int MPI_Put(const void *origin, int origin_count, MPI_Datatype origin_type, int rank,
            MPI_Aint displacement, int target_count, MPI_Datatype target_type, MPI_Win win)
{
    const struct call call = {.id = CALL_PUT,
                              .origin_address = origin,
                              .origin = {origin_count, origin_type},
                              .rank = rank,
                              .displacement = displacement,
                              .target = {target_count, target_type},
                              .win = win};
    return dispatch(&call);
}

int MPI_Get(void *result, int result_count, MPI_Datatype result_type, int rank,
            MPI_Aint displacement, int target_count, MPI_Datatype target_type, MPI_Win win)
{
    const struct call call = {.id = CALL_GET,
                              .result_address = result,
                              .result = {result_count, result_type},
                              .rank = rank,
                              .displacement = displacement,
                              .target = {target_count, target_type},
                              .win = win};
    return dispatch(&call);
}

int MPI_Rput(const void *origin, int origin_count, MPI_Datatype origin_type, int rank,
             MPI_Aint displacement, int target_count, MPI_Datatype target_type, MPI_Win win,
             MPI_Request *request)
{
    const struct call call = {.id = CALL_RPUT,
                              .origin_address = origin,
                              .origin = {origin_count, origin_type},
                              .rank = rank,
                              .displacement = displacement,
                              .target = {target_count, target_type},
                              .win = win,
                              .request = request};
    return dispatch(&call);
}

int MPI_Rget(void *result, int result_count, MPI_Datatype result_type, int rank,
             MPI_Aint displacement, int target_count, MPI_Datatype target_type, MPI_Win win,
             MPI_Request *request)
{
    const struct call call = {.id = CALL_RGET,
                              .result_address = result,
                              .result = {result_count, result_type},
                              .rank = rank,
                              .displacement = displacement,
                              .target = {target_count, target_type},
                              .win = win,
                              .request = request};
    return dispatch(&call);
}

int MPI_Accumulate(const void *origin, int origin_count, MPI_Datatype origin_type, int rank,
                   MPI_Aint displacement, int target_count, MPI_Datatype target_type, MPI_Op op,
                   MPI_Win win)
{
    const struct call call = {.id = CALL_ACCUMULATE,
                              .origin_address = origin,
                              .origin = {origin_count, origin_type},
                              .rank = rank,
                              .displacement = displacement,
                              .target = {target_count, target_type},
                              .op = op,
                              .win = win};
    return dispatch(&call);
}

int MPI_Get_accumulate(const void *origin, int origin_count, MPI_Datatype origin_type, void *result,
                       int result_count, MPI_Datatype result_type, int rank, MPI_Aint displacement,
                       int target_count, MPI_Datatype target_type, MPI_Op op, MPI_Win win)
{
    const struct call call = {.id = CALL_GET_ACCUMULATE,
                              .origin_address = origin,
                              .origin = {origin_count, origin_type},
                              .result_address = result,
                              .result = {result_count, result_type},
                              .rank = rank,
                              .displacement = displacement,
                              .target = {target_count, target_type},
                              .op = op,
                              .win = win};
    return dispatch(&call);
}

int MPI_Raccumulate(const void *origin, int origin_count, MPI_Datatype origin_type, int rank,
                    MPI_Aint displacement, int target_count, MPI_Datatype target_type, MPI_Op op,
                    MPI_Win win, MPI_Request *request)
{
    const struct call call = {.id = CALL_RACCUMULATE,
                              .origin_address = origin,
                              .origin = {origin_count, origin_type},
                              .rank = rank,
                              .displacement = displacement,
                              .target = {target_count, target_type},
                              .op = op,
                              .win = win,
                              .request = request};
    return dispatch(&call);
}

int MPI_Rget_accumulate(const void *origin, int origin_count, MPI_Datatype origin_type,
                        void *result, int result_count, MPI_Datatype result_type, int rank,
                        MPI_Aint displacement, int target_count, MPI_Datatype target_type,
                        MPI_Op op, MPI_Win win, MPI_Request *request)
{
    const struct call call = {.id = CALL_RGET_ACCUMULATE,
                              .origin_address = origin,
                              .origin = {origin_count, origin_type},
                              .result_address = result,
                              .result = {result_count, result_type},
                              .rank = rank,
                              .displacement = displacement,
                              .target = {target_count, target_type},
                              .op = op,
                              .win = win,
                              .request = request};
    return dispatch(&call);
}

int MPI_Fetch_and_op(const void *origin, void *result, MPI_Datatype type, int rank,
                     MPI_Aint displacement, MPI_Op op, MPI_Win win)
{
    const struct call call = {.id = CALL_FETCH_AND_OP,
                              .origin_address = origin,
                              .origin = {1, type},
                              .result_address = result,
                              .result = {1, type},
                              .rank = rank,
                              .displacement = displacement,
                              .target = {1, type},
                              .op = op,
                              .win = win};
    return dispatch(&call);
}

int MPI_Compare_and_swap(const void *origin, const void *compare, void *result, MPI_Datatype type,
                         int rank, MPI_Aint displacement, MPI_Win win)
{
    const struct call call = {.id = CALL_COMPARE_AND_SWAP,
                              .origin_address = origin,
                              .origin = {1, type},
                              .compare_address = compare,
                              .result_address = result,
                              .result = {1, type},
                              .rank = rank,
                              .displacement = displacement,
                              .target = {1, type},
                              .win = win};
    return dispatch(&call);
}
