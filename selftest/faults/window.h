/* What the layer knows about a window. */
#ifndef FAULTS_WINDOW_H
#define FAULTS_WINDOW_H

#include "fault.h"

#pragma GCC visibility push(hidden)

struct window_state {
    _Atomic enum epoch epoch; /* the kind of access epoch that was opened last */
    _Atomic int epoch_asserts;
    const char *newest_base; /* the region attached last; NULL after any detach */
    MPI_Aint newest_size;
    bool wait_is_owed;      /* the program was told that an open exposure epoch is over */
    MPI_Aint reported_size; /* an attribute value has to outlive the call */
};

/* Never NULL; all zero for a window not seen before. */
struct window_state *window_state(MPI_Win win);

/* Brings the state up to date with a call that has just been made. */
void window_record(const struct call *call);

int window_flavor(MPI_Win win);
int window_rank(MPI_Win win);
MPI_Aint window_size(MPI_Win win);
int window_disp_unit(MPI_Win win);

/* The displacement in bytes, supposing that the target has the caller's displacement unit. */
MPI_Aint window_offset(const struct call *call);

#pragma GCC visibility pop

#endif
