/* Windows of the four flavours behind one interface. */
#ifndef RC_WINDOW_H
#define RC_WINDOW_H

#include "support/runtime/case.h"

struct rc_flavour {
    const char *name;
    int mpi;
};

enum { RC_CREATE, RC_ALLOCATE, RC_DYNAMIC, RC_SHARED, RC_FLAVOUR_COUNT };
extern const struct rc_flavour rc_flavours[RC_FLAVOUR_COUNT];

#define RC_FLAVOURS RC_AXIS("flavour", flavour, rc_flavours)

/* Whether the caller supplies the window's memory. */
bool rc_takes_memory(const struct rc_flavour *flavour);

struct rc_window;

/* Sizes, units and skews may differ by rank. */
struct rc_window_spec {
    const struct rc_flavour *flavour;
    MPI_Comm comm;
    size_t bytes;
    int unit;          /* the displacement unit; 0 means 1 */
    size_t skew;       /* bytes by which the base misses alignment, where the caller supplies it */
    const char *hints; /* "key=value key=value" */
    bool sparse;       /* where the caller supplies the memory, only touched pages are backed */
    bool large_count;  /* create it with the _c form */
    void *memory;      /* the test's own, to create the window on or attach to it */
    /* Sets `win`, and `base` if MPI allocates, in place of the C call. Returns false on error. */
    bool (*create)(struct rc_window *window);
};

struct rc_window {
    MPI_Win win;
    MPI_Comm comm;
    int rank;
    int size;
    unsigned char *base;
    size_t bytes;
    const struct rc_flavour *flavour;
    void *block;                      /* the allocation behind `base`, if it is ours */
    size_t mapped;                    /* its size, if it is sparse */
    struct rc_addressing *addressing; /* for each rank, what rc_displacement needs to know */
};

/* Collective. The memory is not initialised. If creation fails on every rank, the case ends. */
struct rc_window rc_window_open(const struct rc_window_spec *spec);
void rc_window_close(struct rc_window *window);
/* The usual `create`: only the MPI call for the window's flavour. */
bool rc_window_create(struct rc_window *w, int unit, MPI_Info info);

/* A window of the case's flavour on its communicator, zeroed and ready for any epoch. */
struct rc_window rc_window_zeroed(const struct rc_case *c, size_t bytes);
/* The same with hints, as rc_info_from takes them. */
struct rc_window rc_window_hinted(const struct rc_case *c, size_t bytes, const char *hints);

/* The displacement to pass for a byte offset into a rank's memory. */
MPI_Aint rc_displacement(const struct rc_window *window, int rank, size_t offset);

/* A window of at least `bytes` that consecutive cases share, because making one costs more than
 * most cases do. The runner drops it after a failure, and when claim, flavour or sync change. */
struct rc_window *rc_window_borrow(const struct rc_case *c, size_t bytes);
void rc_window_drop_borrowed(void);

/* Preconditions. */
const char *rc_needs_mpi_4(const struct rc_case *c);
const char *rc_needs_unified_model(const struct rc_case *c);

/* An info object from "key=value key=value"; MPI_INFO_NULL from NULL or "". */
MPI_Info rc_info_from(const char *hints);

/* Collective. The case's first `count` ranks get a communicator, the others MPI_COMM_NULL. */
MPI_Comm rc_first_ranks(const struct rc_case *c, int count);

/* Collective. */
bool rc_on_any_rank(MPI_Comm comm, bool condition);
/* Collective, after a call that makes a window: ends the case unless all ranks succeeded. */
void rc_require_window(MPI_Comm comm, bool created, const MPI_Win *win);

#endif
