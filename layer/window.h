/* What the layer knows of each window: its shape on every rank, its epoch, and its open calls. */
#ifndef LAYER_WINDOW_H
#define LAYER_WINDOW_H

#include "layer/recording.h"
#include "support/api/description.h"

#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

enum flavour { CREATE, ALLOCATE, DYNAMIC, SHARED };
extern const char *const flavour_names[];
enum sync { NO_SYNC, LOCK, LOCK_SHARED, LOCK_ALL, FENCE, PSCW };
enum comm_kind { SAME, ONE_RANK, SIBLINGS, SPAWNED };

/* The traits of a window and its epoch, as part of a key. */
struct setting {
    uint8_t flavour;
    uint8_t comm_kind;
    uint8_t skewed; /* its base is not aligned; if allocated, its segments are uneven */
    uint8_t in_session;
    uint8_t sync;
    uint8_t sync_before;
    uint16_t asserts; /* as MPI takes them */
};
_Static_assert((MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE |
                MPI_MODE_NOSUCCEED) <= UINT16_MAX,
               "the asserts must fit");

struct extent {
    int64_t bytes;
    int64_t unit;
};

/* Calls from one call site that have not been completed. */
struct open_call {
    struct rc_trace_record *record;
    int rank; /* or EVERY_RANK */
};

/* The range of bytes in a rank's window that a call touches. */
struct span {
    struct rc_trace_record *record;
    int rank;
    int64_t low;
    int64_t high;
    bool fetches;
};

/* Its address is inverted, or Valgrind would take this for a reference to the block. */
struct open_buffer {
    uintptr_t inverted;
    int rank;
};

/* An MPI_Win_start: a fingerprint of its group, or 0, and the barriers before it. */
struct start {
    uint64_t group;
    uint64_t barriers;
};

enum { EVERY_RANK = -1, MAX_OPEN_CALLS = 32, MAX_OPEN_BUFFERS = 256 };

struct window {
    struct setting setting;
    int rank;
    int size;
    uint64_t number;        /* the same on all ranks, if they make the same windows */
    struct extent *extents; /* of each rank */
    bool uniform;           /* so there is only one of them */
    bool in_epoch;
    uint32_t flags; /* that all of its calls get */
    uint64_t regions;
    uint64_t attachments;
    uintptr_t last_region_end; /* inverted, like the address of an open buffer */
    uint64_t epochs;
    uint64_t flushes;
    uint64_t unchecked_targets; /* of locks with MPI_MODE_NOCHECK: a bit for each rank modulo 64 */
    struct start last_start;
    struct recording recording;
    struct rc_trace_record *first_lock; /* of those that are held, or NULL */
    pthread_t user;
    bool has_user;

    /* Since the last completion. */
    uint64_t outstanding;
    uint64_t messages;
    struct span last_atomic;
    size_t open_count;
    struct open_call open_calls[MAX_OPEN_CALLS];
    size_t buffer_count;
    struct open_buffer *buffers; /* only under Valgrind */
};

/* NULL if the layer did not see the window made. */
struct window *window_of(MPI_Win win);

static inline const struct extent *window_extent(const struct window *window, int rank)
{
    return &window->extents[window->uniform ? 0 : rank];
}

/* Collective, and so not for use under the layer's lock. Leaves the window in `site->kept`. */
void window_prepare(struct call_site *site, enum flavour flavour, const void *base,
                    struct extent extent, MPI_Info info, MPI_Comm comm);
void window_made(const struct call_site *site, MPI_Win win);
void window_freed(const MPI_Win *win);

void window_attach(const struct call_site *site, MPI_Win win, const void *base, MPI_Aint size);
void window_detach(MPI_Win win);

void window_lock(const struct call_site *site, MPI_Win win, enum sync sync, int asserts, int rank);
void window_lock_all(const struct call_site *site, MPI_Win win, int asserts);
void window_fence(const struct call_site *site, MPI_Win win, int asserts);
void window_start(const struct call_site *site, MPI_Win win, int asserts, MPI_Group group);
void window_post(const struct call_site *site, MPI_Win win, int asserts, MPI_Group group);
void window_complete(MPI_Win win, int rank, enum rc_flag finish);
void window_end_access(MPI_Win win, int rank);
void window_end_exposure(MPI_Win win, bool polled);

/* For calls that move no data, but trigger a bug on this window. `traits` is a string that lasts.
 */
void window_record(const struct call_site *site, MPI_Win win, const char *traits);
void window_record_query(const struct call_site *site, MPI_Win win, int rank);
/* It takes the layer's lock itself. */
void window_record_hints(const struct call_site *site, MPI_Win win, MPI_Info info);
/* Likewise for a message, which is taken to cross the RMA of the window that last opened an epoch.
 */
void window_record_traffic(const struct call_site *site, const char *traits);
/* A nonblocking call that comes before any epoch crosses the first one, and is recorded there. */
void window_record_pending_traffic(const struct call_site *site, const char *traits);

/* Has Valgrind report an error unless all of it is the program's memory. */
void check_memory(uintptr_t start, uint64_t bytes);

void describe_setting(struct rc_traits *traits, struct setting setting);

/* Copies the window's sizes, and the flags that it has so far, into a record. */
void window_mark(const struct window *window, struct rc_trace_record *record);

#endif
