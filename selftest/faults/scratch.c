#include "scratch.h"
#include "datatype.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct scratch {
    struct scratch *next;
    MPI_Win win;
    int rank;
    pthread_t thread;
    max_align_t data[];
};

static struct scratch *copies;
static pthread_mutex_t copies_mutex = PTHREAD_MUTEX_INITIALIZER;

void *must_allocate(size_t bytes)
{
    void *const block = malloc(bytes);

    if (!block) {
        perror("fault layer");
        abort();
    }
    return block;
}

void *scratch_copy_origin(const struct call *operation)
{
    const size_t bytes = (size_t)shape_bytes(operation->origin);
    struct scratch *const copy = must_allocate(sizeof *copy + bytes);

    copy->win = operation->win;
    copy->rank = operation->rank;
    copy->thread = pthread_self();
    pthread_mutex_lock(&copies_mutex);
    copy->next = copies;
    copies = copy;
    pthread_mutex_unlock(&copies_mutex);
    return memcpy(copy->data, operation->origin_address, bytes);
}

static bool is_completed_by(const struct scratch *copy, const struct call *call)
{
    const bool one_target =
        call->id == CALL_UNLOCK || call->id == CALL_FLUSH || call->id == CALL_FLUSH_LOCAL;

    if (copy->win != call->win || (one_target && copy->rank != call->rank))
        return false;
    /* Another thread may have issued its operation after this flush began. */
    return call_ends_access(call) || pthread_equal(copy->thread, pthread_self());
}

void scratch_free_after(const struct call *call)
{
    if (!call_is_flush(call) && !call_ends_access(call))
        return;
    pthread_mutex_lock(&copies_mutex);
    for (struct scratch **link = &copies; *link;) {
        struct scratch *const copy = *link;

        if (is_completed_by(copy, call)) {
            *link = copy->next;
            free(copy);
        } else {
            link = &copy->next;
        }
    }
    pthread_mutex_unlock(&copies_mutex);
}
