/* A queue of operations that the real library has not seen yet. Most transports send data at once,
 * so merely skipping a flush would seldom show. Keeping the operations from the library always
 * does. */
#ifndef FAULTS_HELD_H
#define FAULTS_HELD_H

#include "fault.h"

#pragma GCC visibility push(hidden)

/* Queues the operation. If it has a request, that request is complete at once. */
int held_add(const struct call *operation, const struct holding *how);

/* Issues the queued operations that the call must complete or be ordered after. */
int held_issue_before(const struct call *call);

/* Drops the queued operations of the epoch that the call ends. */
void held_discard(const struct call *call);

#pragma GCC visibility pop

#endif
