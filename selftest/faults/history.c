#include "history.h"

_Atomic MPI_Win newest_locked_window;

static struct members members_of(const struct call *call)
{
    struct members members = {0};
    MPI_Group all;

    PMPI_Group_size(call->group, &members.count);
    PMPI_Win_get_group(call->win, &all);
    if (members.count > 0)
        PMPI_Group_translate_ranks(call->group, 1, &(const int){0}, all, &members.first);
    PMPI_Group_free(&all);
    return members;
}

static void record_operation(struct history *history, const struct call *call)
{
    history->last_operation = *call;
    history->last_issuer = pthread_self();
    history->epoch.operations++;
    history->unflushed_operations++;
    history->unflushed_requests += call->request != NULL;
    history->attached_since_operation = history->detached_since_operation = 0;
    if (call->id != CALL_PUT || !shape_is_valid(call->target))
        return;

    const struct type_facts facts = type_facts(call->target.type);
    if (facts.combiner != MPI_COMBINER_NAMED) {
        history->last_put_type = call->target.type;
        history->last_put_facts = facts;
    }
}

static void open_epoch(struct history *history, const struct call *call)
{
    history->previous_epoch = history->epoch;
    history->epoch = (struct access_epoch){.opened_by = call->id,
                                           .lock_type = call->lock_type,
                                           .asserts = call->asserts,
                                           .thread = pthread_self()};
}

static void record_synchronisation(struct history *history, const struct call *call)
{
    if (call_is_flush(call) || call_ends_access(call))
        history->unflushed_operations = history->unflushed_requests = 0;
    if (call->id == CALL_FENCE) {
        open_epoch(history, call);
        history->fences++;
        history->post_follows_fence = history->start_follows_fence = true;
    } else if (call->id == CALL_POST) {
        history->post_follows_fence = false;
        PMPI_Group_size(call->group, &history->origins);
    } else if (call->id == CALL_START) {
        open_epoch(history, call);
        history->start_follows_fence = false;
        history->previous_start_group = history->start_group;
        history->start_group = members_of(call);
    } else if (call->id == CALL_LOCK || call->id == CALL_LOCK_ALL) {
        open_epoch(history, call);
        history->locks++;
        newest_locked_window = call->win;
    } else if (call->id == CALL_UNLOCK || call->id == CALL_UNLOCK_ALL) {
        newest_locked_window = (MPI_Win)0;
    }
}

void history_record(struct history *history, const struct call *call)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&mutex);
    if (call_is_operation(call) && call->rank != MPI_PROC_NULL) {
        record_operation(history, call);
        history->last_call = *call;
    } else if (call->id >= CALL_FENCE && call->id <= CALL_FLUSH_LOCAL_ALL) {
        record_synchronisation(history, call);
        history->last_call = *call;
    } else if (call->id == CALL_ATTACH) {
        history->regions++;
        history->attached_since_operation++;
    } else if (call->id == CALL_DETACH) {
        history->regions--;
        history->detached_since_operation++;
    }
    pthread_mutex_unlock(&mutex);
}
