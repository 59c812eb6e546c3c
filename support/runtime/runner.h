/* What the runners share, and what they offer to the rest of support/. */
#ifndef RC_RUNNER_H
#define RC_RUNNER_H

#include "support/runtime/entry.h"

#include <setjmp.h>

extern bool rc_full_level;
/* Set by --watch-heap: each case is repeated, and fails if the heap grows with it. */
extern bool rc_watching_heap;

/* Announces the case and fills in its id and seed. */
struct rc_case rc_case_begin(const struct rc_entry *entry, size_t number);

/* Why the current case is skipped, or NULL. */
extern const char *rc_skip_reason;

/* Skips a case that finds out only while it runs that a precondition does not hold. Every rank must
 * call it, and then clean up and return as usual. */
void rc_skip_after_all(const char *reason);

/* The same, for a race whose ranks a busy machine has kept from meeting. Such a skip says nothing
 * about the library, so it is no regression from a run in which the case passed. */
void rc_skip_by_chance(const char *reason);

/* rc_case_leave jumps out of a case that has failed at the same point on every rank of its
 * communicator, to `rc_case_exit`, which the runner sets. If that is NULL, it ends the launch. */
extern jmp_buf *rc_case_exit;
_Noreturn void rc_case_leave(void);

/* A case that starts MPI itself calls this as soon as it knows its rank. */
void rc_started(int rank, int size);
extern int rc_world_rank; /* -1 until then */

#endif
