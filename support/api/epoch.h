/* The synchronisation modes behind one interface. */
#ifndef RC_EPOCH_H
#define RC_EPOCH_H

#include "support/api/window.h"

enum rc_mode { RC_LOCK, RC_LOCK_SHARED, RC_LOCK_ALL, RC_FENCE, RC_PSCW, RC_MODE_COUNT };

struct rc_sync {
    const char *name;
    enum rc_mode mode;
    int opening_assert; /* for lock, lock_all, post or the first fence */
    int closing_assert; /* for the second fence */
    bool polls;         /* ends exposure with MPI_Win_test rather than MPI_Win_wait */
};
extern const struct rc_sync rc_syncs[RC_MODE_COUNT];

/* The same, except that the closing fence has MPI_MODE_NOSUCCEED, so that any mode may follow. */
extern const struct rc_sync rc_final_syncs[RC_MODE_COUNT];

#define RC_SYNCS RC_AXIS("sync", sync, rc_syncs)
#define RC_PASSIVE_SYNCS RC_AXIS_SLICE("sync", sync, rc_syncs, RC_FENCE)
/* The modes in which all ranks can have several targets at once. */
#define RC_SHARING_SYNCS RC_AXIS_SLICE("sync", sync, rc_syncs + RC_LOCK_SHARED, RC_MODE_COUNT - 1)

struct rc_target {
    const char *name;
};

/* The peer of rank r is r + 1, around the ring. */
enum { RC_PEER, RC_SELF, RC_ALL, RC_TARGET_COUNT };
extern const struct rc_target rc_targets[RC_TARGET_COUNT];

#define RC_TARGETS RC_AXIS("target", target, rc_targets)

/* Each rank accesses the `count` ranks from its own number plus `first` on, around the ring. */
struct rc_epoch {
    const struct rc_window *window;
    const struct rc_sync *sync;
    int first;
    int count;
};

static inline bool rc_sync_is_passive(const struct rc_sync *sync)
{
    return sync->mode < RC_FENCE;
}

/* The epoch for the case's sync and target. */
struct rc_epoch rc_epoch_of(const struct rc_case *c, const struct rc_window *window);
int rc_epoch_target(const struct rc_epoch *epoch, int index);
int rc_epoch_origin(const struct rc_epoch *epoch, int index);

/* Ranks that each hold several exclusive locks can deadlock, so such an epoch is run in steps of
 * one target. Every other epoch is its own only step. */
int rc_epoch_steps(const struct rc_epoch *epoch);
struct rc_epoch rc_epoch_step(const struct rc_epoch *epoch, int step);

/* Collective. After opening, earlier stores of all ranks can be accessed; after closing, all
 * operations of all ranks are complete. */
void rc_epoch_open(const struct rc_epoch *epoch);
void rc_epoch_close(const struct rc_epoch *epoch);

/* The synchronisation calls of those two alone. In a passive mode, they wait for no other rank. */
void rc_epoch_enter(const struct rc_epoch *epoch);
void rc_epoch_leave(const struct rc_epoch *epoch);

/* The owner's access between epochs of the given mode, legal in both memory models. */
void rc_window_store(const struct rc_window *window, const struct rc_sync *sync, size_t offset,
                     const void *data, size_t bytes);
void rc_window_load(const struct rc_window *window, const struct rc_sync *sync, size_t offset,
                    void *data, size_t bytes);

/* Call this in each iteration of a waiting loop. It lets MPI progress, and yields the core. */
void rc_yield(MPI_Comm comm);
/* Yields for a while, in which other ranks can get past a call that should hold them back. A
 * correct library passes however long this takes. */
void rc_linger(MPI_Comm comm);
/* Makes no MPI call for a millisecond, so that incoming data piles up. No result depends on it. */
void rc_stay_outside_mpi(void);

#endif
