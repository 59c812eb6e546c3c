/* Watches calls outside the one-sided chapter. */
#include "surroundings.h"
#include "window.h"

enum { REMEMBERED_BLOCKS = 16 };

struct surroundings surroundings;

static struct block {
    const char *_Atomic start;
    _Atomic MPI_Aint size;
} blocks[REMEMBERED_BLOCKS];

const char *allocated_block_at(const void *address)
{
    for (const struct block *block = blocks; block < blocks + REMEMBERED_BLOCKS; block++)
        if ((uintptr_t)address - (uintptr_t)block->start < (uintptr_t)block->size)
            return block->start;
    return NULL;
}

int MPI_Alloc_mem(MPI_Aint size, MPI_Info info, void *base)
{
    static atomic_uint count;
    const int status = PMPI_Alloc_mem(size, info, base);

    if (status == MPI_SUCCESS) {
        struct block *const block = &blocks[count++ % REMEMBERED_BLOCKS];

        block->start = *(const char **)base;
        block->size = size;
    }
    return status;
}

int MPI_Free_mem(void *base)
{
    for (struct block *block = blocks; block < blocks + REMEMBERED_BLOCKS; block++)
        if (block->start == base)
            block->size = 0;
    return PMPI_Free_mem(base);
}

static bool last_filled(struct window_state *state, const void *type)
{
    const struct history *const history = &state->history;

    return history->unflushed_operations > 0 && history->last_operation.id == CALL_GET &&
           history->last_operation.result.type == *(const MPI_Datatype *)type;
}

int MPI_Type_free(MPI_Datatype *type)
{
    const struct call call = {.id = CALL_TYPE_FREE,
                              .win = type ? window_find(last_filled, type) : MPI_WIN_NULL,
                              .freed_type = type};
    return dispatch(&call);
}

static bool mark_if_made_on(struct window_state *state, const void *comm)
{
    if (state->creation.comm == *(const MPI_Comm *)comm)
        state->comm_was_freed = true;
    return false;
}

int MPI_Comm_free(MPI_Comm *comm)
{
    if (comm && *comm == surroundings.merged_comm)
        surroundings.merged_comm = (MPI_Comm)0;
    if (comm)
        window_find(mark_if_made_on, comm);
    return PMPI_Comm_free(comm);
}

int MPI_Intercomm_merge(MPI_Comm intercomm, int high, MPI_Comm *merged)
{
    const int status = PMPI_Intercomm_merge(intercomm, high, merged);

    if (status == MPI_SUCCESS)
        surroundings.merged_comm = *merged;
    return status;
}

int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    surroundings.has_message = true;
    return PMPI_Isend(buffer, count, type, rank, tag, comm, request);
}

int MPI_Irecv(void *buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    surroundings.has_message = true;
    if (rank == MPI_ANY_SOURCE && tag == MPI_ANY_TAG)
        surroundings.wildcard_comm = comm;
    return PMPI_Irecv(buffer, count, type, rank, tag, comm, request);
}

int MPI_Ibarrier(MPI_Comm comm, MPI_Request *request)
{
    surroundings.has_collective = true;
    return PMPI_Ibarrier(comm, request);
}

int MPI_Ibcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm,
               MPI_Request *request)
{
    surroundings.has_collective = true;
    return PMPI_Ibcast(buffer, count, type, root, comm, request);
}

int MPI_Iallreduce(const void *values, void *results, int count, MPI_Datatype type, MPI_Op op,
                   MPI_Comm comm, MPI_Request *request)
{
    surroundings.has_collective = true;
    return PMPI_Iallreduce(values, results, count, type, op, comm, request);
}

static int after_completion(int status)
{
    surroundings.has_message = surroundings.has_collective = false;
    surroundings.wildcard_comm = (MPI_Comm)0;
    return status;
}

int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    return after_completion(PMPI_Wait(request, status));
}

int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status)
{
    return after_completion(PMPI_Test(request, flag, status));
}

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status statuses[])
{
    return after_completion(PMPI_Waitall(count, requests, statuses));
}

int MPI_Testall(int count, MPI_Request requests[], int *flag, MPI_Status statuses[])
{
    return after_completion(PMPI_Testall(count, requests, flag, statuses));
}

int MPI_Waitany(int count, MPI_Request requests[], int *index, MPI_Status *status)
{
    return after_completion(PMPI_Waitany(count, requests, index, status));
}

int MPI_Testany(int count, MPI_Request requests[], int *index, int *flag, MPI_Status *status)
{
    return after_completion(PMPI_Testany(count, requests, index, flag, status));
}

int MPI_Waitsome(int count, MPI_Request requests[], int *done, int indices[], MPI_Status statuses[])
{
    return after_completion(PMPI_Waitsome(count, requests, done, indices, statuses));
}

int MPI_Testsome(int count, MPI_Request requests[], int *done, int indices[], MPI_Status statuses[])
{
    return after_completion(PMPI_Testsome(count, requests, done, indices, statuses));
}
