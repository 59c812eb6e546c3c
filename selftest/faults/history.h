/* What this process has done on a window so far, not counting the call that a fault is looking
 * at. */
#ifndef FAULTS_HISTORY_H
#define FAULTS_HISTORY_H

#include "datatype.h"

#include <pthread.h>

#pragma GCC visibility push(hidden)

struct access_epoch {
    enum call_id opened_by;
    int lock_type, asserts;
    pthread_t thread;
    unsigned long operations;
};

struct history {
    struct access_epoch epoch, previous_epoch;
    unsigned long fences, locks;
    bool post_follows_fence, start_follows_fence; /* the next one would be the first since */
    int origins;                                  /* in the group of the last post */
    struct members {
        int count, first;
    } start_group, previous_start_group;

    struct call last_call,
        last_operation; /* of operations and synchronisation; the types may be gone */
    pthread_t last_issuer;
    unsigned long unflushed_operations, unflushed_requests;
    MPI_Datatype last_put_type; /* the last derived target type */
    struct type_facts last_put_facts;

    int regions;
    int attached_since_operation, detached_since_operation;
};

void history_record(struct history *history, const struct call *call);

/* The window on which an epoch was opened last by a lock, until that is unlocked; or zero. */
extern _Atomic MPI_Win newest_locked_window;

#pragma GCC visibility pop

#endif
