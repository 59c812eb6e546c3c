#include "held.h"
#include "datatype.h"
#include "scratch.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct held {
    struct held *next;
    struct call operation;
    bool buffered;
    max_align_t origin[];
};

static struct held *queue;
static struct held **queue_end = &queue;
static pthread_mutex_t queue_mutex = PTHREAD_MUTEX_INITIALIZER;

static bool is_derived(struct shape shape)
{
    return shape_is_valid(shape) && type_facts(shape.type).combiner != MPI_COMBINER_NAMED;
}

/* The program may free a datatype as soon as its call returns. */
static void retain_type(struct shape *shape)
{
    if (is_derived(*shape))
        PMPI_Type_dup(shape->type, &shape->type);
}

static void release_type(struct shape *shape)
{
    if (is_derived(*shape))
        PMPI_Type_free(&shape->type);
}

static enum call_id without_request(enum call_id id)
{
    switch (id) {
    case CALL_RPUT:
        return CALL_PUT;
    case CALL_RGET:
        return CALL_GET;
    case CALL_RACCUMULATE:
        return CALL_ACCUMULATE;
    case CALL_RGET_ACCUMULATE:
        return CALL_GET_ACCUMULATE;
    default:
        return id;
    }
}

static struct held *new_held(const struct call *operation, bool buffered)
{
    const size_t bytes = buffered ? (size_t)shape_bytes(operation->origin) : 0;
    struct held *const held = must_allocate(sizeof *held + bytes);

    held->operation = *operation;
    held->operation.id = without_request(operation->id);
    held->buffered = buffered;
    if (buffered)
        held->operation.origin_address = memcpy(held->origin, operation->origin_address, bytes);
    /* MPI_NO_OP ignores the origin arguments, so they may be anything. */
    if (operation->op == MPI_NO_OP)
        held->operation.origin = (struct shape){0, MPI_BYTE};
    retain_type(&held->operation.origin);
    retain_type(&held->operation.result);
    retain_type(&held->operation.target);
    return held;
}

static void free_held(struct held *held)
{
    release_type(&held->operation.origin);
    release_type(&held->operation.result);
    release_type(&held->operation.target);
    free(held);
}

static void insert_at(struct held **link, struct held *held)
{
    held->next = *link;
    *link = held;
    if (!held->next)
        queue_end = &held->next;
}

int held_add(const struct call *operation, const struct holding *how)
{
    struct held *const held = new_held(operation, how->buffered);

    pthread_mutex_lock(&queue_mutex);
    insert_at(how->reversed ? &queue : queue_end, held);
    pthread_mutex_unlock(&queue_mutex);
    if (!operation->request)
        return MPI_SUCCESS;

    /* The caller needs a real request that is complete at once. The same call to MPI_PROC_NULL
     * gives one. */
    struct call nothing = *operation;
    nothing.rank = MPI_PROC_NULL;
    return forward(&nothing);
}

static bool must_precede(const struct call *operation, const struct call *call)
{
    if (operation->win != call->win)
        return false;
    if (call->id == CALL_UNLOCK || call->id == CALL_FLUSH || call->id == CALL_FLUSH_LOCAL)
        return operation->rank == call->rank;
    return !call_is_atomic(call) || call_is_atomic(operation);
}

static int issue(struct held *held)
{
    if (held->buffered)
        held->operation.origin_address = scratch_copy_origin(&held->operation);
    return forward(&held->operation);
}

static int drain(const struct call *call, bool issuing)
{
    int status = MPI_SUCCESS;
    struct held **link = &queue;

    pthread_mutex_lock(&queue_mutex);
    while (*link) {
        struct held *const held = *link;

        if (!must_precede(&held->operation, call)) {
            link = &held->next;
            continue;
        }
        if (issuing && status == MPI_SUCCESS)
            status = issue(held);
        *link = held->next;
        free_held(held);
    }
    queue_end = link;
    pthread_mutex_unlock(&queue_mutex);
    return status;
}

int held_issue_before(const struct call *call)
{
    if (call_is_flush(call) || call_ends_access(call) || call_is_atomic(call))
        return drain(call, true);
    return MPI_SUCCESS;
}

void held_discard(const struct call *call)
{
    drain(call, false);
}
