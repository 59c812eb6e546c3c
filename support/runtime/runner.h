/* What the runners share, and what they offer to the rest of support/. */
#ifndef RC_RUNNER_H
#define RC_RUNNER_H

#include "support/runtime/entry.h"

#include <setjmp.h>

extern bool rc_full_level;
/* Each case is then repeated, and fails if the heap grows with it. */
extern bool rc_watching_heap;

/* Announces the case and fills in its id and seed. */
struct rc_case rc_case_begin(const struct rc_entry *entry, size_t number);

/* Of the current case, or NULL. */
extern const char *rc_skip_reason;

/* For a precondition that only the running case can answer. Every rank calls it, and then ends the
 * case in order. */
void rc_skip_after_all(const char *reason);

/* Leaves a case that has failed at the same point on every rank of its communicator, for the place
 * that the runner has set. Without one, it ends the launch. */
extern jmp_buf *rc_case_exit;
_Noreturn void rc_case_leave(void);

/* A case that starts MPI itself calls this as soon as it knows its place. */
void rc_started(int rank, int size);
extern int rc_world_rank; /* -1 until then */

#endif
