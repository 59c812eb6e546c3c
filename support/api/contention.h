/* Makes ranks update the same memory until their updates have been seen to interleave. */
#ifndef RC_CONTENTION_H
#define RC_CONTENTION_H

#include "support/api/epoch.h"

/* The locks that ranks can hold at one target together, each without and with MPI_MODE_NOCHECK. */
extern const struct rc_sync rc_racing_locks[4];
#define RC_RACING_LOCKS RC_LATER_AXIS("locking", sync, rc_racing_locks)

/* Collective. Every rank repeats `step`, which returns whether another rank's update came between
 * its last one and this one. No rank stops before all have seen that happen `wanted` times. A fixed
 * number of steps would not ensure a race: in shared memory, one rank can take thousands before
 * another has taken its first. Returns this rank's number of steps. */
int64_t rc_contend(MPI_Comm comm, int wanted, bool (*step)(void *context), void *context);

/* Collective. Runs rc_contend in an epoch of the case's mode, in which every rank accesses rank 0.
 * At the end of it, each rank copies its own window to `outcome`. */
void rc_contend_at_first_rank(const struct rc_case *c, const struct rc_window *window,
                              bool (*step)(void *context), void *context, void *outcome);

/* For races with a winner: a much faster rank that never paused would always win, and never see
 * that the others take part. Keeps MPI progressing; the pause grows until the rank loses. */
void rc_give_way(MPI_Comm comm);

#endif
