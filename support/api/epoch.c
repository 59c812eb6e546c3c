#include "support/api/epoch.h"

#include "support/runtime/check.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

const struct rc_sync rc_syncs[] = {
    [RC_LOCK] = {.name = "lock", .mode = RC_LOCK},
    [RC_LOCK_SHARED] = {.name = "lock_shared", .mode = RC_LOCK_SHARED},
    [RC_LOCK_ALL] = {.name = "lock_all", .mode = RC_LOCK_ALL},
    [RC_FENCE] = {.name = "fence", .mode = RC_FENCE},
    [RC_PSCW] = {.name = "pscw", .mode = RC_PSCW},
};

const struct rc_sync rc_final_syncs[] = {
    [RC_LOCK] = {.name = "lock", .mode = RC_LOCK},
    [RC_LOCK_SHARED] = {.name = "lock_shared", .mode = RC_LOCK_SHARED},
    [RC_LOCK_ALL] = {.name = "lock_all", .mode = RC_LOCK_ALL},
    [RC_FENCE] = {.name = "fence", .mode = RC_FENCE, .closing_assert = MPI_MODE_NOSUCCEED},
    [RC_PSCW] = {.name = "pscw", .mode = RC_PSCW},
};

const struct rc_target rc_targets[] = {
    [RC_PEER] = {"peer"},
    [RC_SELF] = {"self"},
    [RC_ALL] = {"all"},
};

struct rc_epoch rc_epoch_of(const struct rc_case *c, const struct rc_window *window)
{
    return (struct rc_epoch){window, c->sync, c->target == &rc_targets[RC_PEER] ? 1 : 0,
                             c->target == &rc_targets[RC_ALL] ? window->size : 1};
}

int rc_epoch_target(const struct rc_epoch *epoch, int index)
{
    return (epoch->window->rank + epoch->first + index) % epoch->window->size;
}

int rc_epoch_origin(const struct rc_epoch *epoch, int index)
{
    const int size = epoch->window->size;
    return (epoch->window->rank + size - (epoch->first + index) % size) % size;
}

int rc_epoch_steps(const struct rc_epoch *epoch)
{
    return epoch->sync->mode == RC_LOCK ? epoch->count : 1;
}

struct rc_epoch rc_epoch_step(const struct rc_epoch *epoch, int step)
{
    if (rc_epoch_steps(epoch) == 1)
        return *epoch;
    return (struct rc_epoch){epoch->window, epoch->sync, epoch->first + step, 1};
}

static MPI_Group group_of(const struct rc_epoch *epoch,
                          int (*member)(const struct rc_epoch *epoch, int index))
{
    int *ranks = rc_alloc((size_t)epoch->count, sizeof *ranks);
    MPI_Group everyone;
    MPI_Group group;

    for (int i = 0; i < epoch->count; i++)
        ranks[i] = member(epoch, i);
    RC_MPI(MPI_Comm_group(epoch->window->comm, &everyone));
    RC_MPI(MPI_Group_incl(everyone, epoch->count, ranks, &group));
    RC_MPI(MPI_Group_free(&everyone));
    free(ranks);
    return group;
}

static void post_and_start(const struct rc_epoch *epoch, int assertion)
{
    MPI_Group origins = group_of(epoch, rc_epoch_origin);
    MPI_Group targets = group_of(epoch, rc_epoch_target);

    RC_MPI(MPI_Win_post(origins, assertion, epoch->window->win));
    if (assertion & MPI_MODE_NOCHECK)
        RC_MPI(MPI_Barrier(epoch->window->comm));
    RC_MPI(MPI_Win_start(targets, assertion & MPI_MODE_NOCHECK, epoch->window->win));
    if (epoch->count > 0) {
        RC_MPI(MPI_Group_free(&origins));
        RC_MPI(MPI_Group_free(&targets));
    }
}

static void complete_and_wait(const struct rc_epoch *epoch)
{
    RC_MPI(MPI_Win_complete(epoch->window->win));
    if (!epoch->sync->polls) {
        RC_MPI(MPI_Win_wait(epoch->window->win));
        return;
    }
    for (int done = 0; !done; sched_yield())
        RC_MPI_POLL(MPI_Win_test(epoch->window->win, &done));
}

/* MPI_MODE_NOSTORE is true only once a synchronisation has followed the owner's last store. */
static void publish_stores(const struct rc_epoch *epoch)
{
    if (epoch->sync->mode == RC_FENCE) {
        RC_MPI(MPI_Win_fence(0, epoch->window->win));
    } else {
        post_and_start(epoch, 0);
        complete_and_wait(epoch);
    }
}

void rc_epoch_enter(const struct rc_epoch *epoch)
{
    const int assertion = epoch->sync->opening_assert;
    const enum rc_mode mode = epoch->sync->mode;
    MPI_Win win = epoch->window->win;

    if (mode == RC_FENCE)
        RC_MPI(MPI_Win_fence(assertion, win));
    else if (mode == RC_PSCW)
        post_and_start(epoch, assertion);
    else if (mode == RC_LOCK_ALL)
        RC_MPI(MPI_Win_lock_all(assertion, win));
    else
        for (int i = 0; i < epoch->count; i++)
            RC_MPI(MPI_Win_lock(mode == RC_LOCK ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED,
                                rc_epoch_target(epoch, i), assertion, win));
}

void rc_epoch_leave(const struct rc_epoch *epoch)
{
    const enum rc_mode mode = epoch->sync->mode;
    MPI_Win win = epoch->window->win;

    if (mode == RC_FENCE)
        RC_MPI(MPI_Win_fence(epoch->sync->closing_assert, win));
    else if (mode == RC_PSCW)
        complete_and_wait(epoch);
    else if (mode == RC_LOCK_ALL)
        RC_MPI(MPI_Win_unlock_all(win));
    else
        for (int i = 0; i < epoch->count; i++)
            RC_MPI(MPI_Win_unlock(rc_epoch_target(epoch, i), win));
}

void rc_epoch_open(const struct rc_epoch *epoch)
{
    if (rc_sync_is_passive(epoch->sync))
        RC_MPI(MPI_Barrier(epoch->window->comm));
    else if (epoch->sync->opening_assert & MPI_MODE_NOSTORE)
        publish_stores(epoch);
    rc_epoch_enter(epoch);
}

void rc_epoch_close(const struct rc_epoch *epoch)
{
    rc_epoch_leave(epoch);
    if (rc_sync_is_passive(epoch->sync))
        RC_MPI(MPI_Barrier(epoch->window->comm));
}

static void copy_as_owner(const struct rc_window *window, const struct rc_sync *sync, void *to,
                          const void *from, size_t bytes)
{
    if (rc_sync_is_passive(sync))
        RC_MPI(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, window->rank, 0, window->win));
    if (bytes > 0)
        memcpy(to, from, bytes);
    if (rc_sync_is_passive(sync))
        RC_MPI(MPI_Win_unlock(window->rank, window->win));
}

void rc_window_store(const struct rc_window *window, const struct rc_sync *sync, size_t offset,
                     const void *data, size_t bytes)
{
    copy_as_owner(window, sync, window->base + offset, data, bytes);
}

void rc_window_load(const struct rc_window *window, const struct rc_sync *sync, size_t offset,
                    void *data, size_t bytes)
{
    copy_as_owner(window, sync, data, window->base + offset, bytes);
}

void rc_yield(MPI_Comm comm)
{
    int arrived = 0;
    RC_MPI_POLL(MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &arrived, MPI_STATUS_IGNORE));
    sched_yield();
}

void rc_linger(MPI_Comm comm)
{
    for (const double end = MPI_Wtime() + rc_rounds(1, 20) * 1e-3; MPI_Wtime() < end;)
        rc_yield(comm);
}

void rc_stay_outside_mpi(void)
{
    for (const double end = MPI_Wtime() + 1e-3; MPI_Wtime() < end;)
        sched_yield();
}
