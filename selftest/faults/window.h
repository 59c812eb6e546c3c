/* What the layer knows about a window. */
#ifndef FAULTS_WINDOW_H
#define FAULTS_WINDOW_H

#include "creation_info.h"
#include "fault.h"
#include "history.h"

#pragma GCC visibility push(hidden)

struct window_state {
    struct creation_info creation;
    struct history history;
    bool comm_was_freed;
    bool overlap_was_freed;   /* another window over some of the same memory */
    _Atomic enum epoch epoch; /* the kind of access epoch that was opened last */
    const char *newest_base;  /* the region attached last; NULL after any detach */
    MPI_Aint newest_size;
    uintptr_t last_base; /* of the region attached last, even if it is gone */
    int attached_below_others;
    bool wait_is_pending;   /* the program was told that an open exposure epoch is over */
    MPI_Aint reported_size; /* an attribute value has to outlive the call */
};

/* Never NULL; all zero for a window not seen before. */
struct window_state *window_state(MPI_Win win);

const struct creation_info *creation_of(const struct call *call);
const struct history *history_of(const struct call *call);

/* The first live window for which the function, which must not call this module, returns true;
 * MPI_WIN_NULL if there is none. */
MPI_Win window_find(bool (*visit)(struct window_state *state, const void *context),
                    const void *context);

/* Brings the state up to date with a call that has just succeeded. */
void window_record(const struct call *call);

bool epoch_has_nocheck(const struct call *call);

int window_flavor(MPI_Win win);
int window_rank(MPI_Win win);
MPI_Aint window_size(MPI_Win win);
int window_disp_unit(MPI_Win win);

/* The displacement in bytes, supposing that the target has the caller's displacement unit. */
MPI_Aint window_offset(const struct call *call);

#pragma GCC visibility pop

#endif
