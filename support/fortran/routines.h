/* MPI calls made from Fortran, through the mpi and mpi_f08 modules. Handles are Fortran's. A
 * routine that calls MPI returns the status of the last call that it made, and stops at an error.
 */
#ifndef RC_FORTRAN_ROUTINES_H
#define RC_FORTRAN_ROUTINES_H

#include "config.h"

#include <mpi.h>

/* To Fortran, the origin and result buffers are arrays of this shape. */
enum { RC_ROWS = 12, RC_COLUMNS = 4 };

struct rc_triplet {
    int first; /* counted from 1 */
    int last;
    int step;
};

/* The target is `count` of MPI_INTEGER, and the operator is MPI_SUM. */
struct rc_fortran_arguments {
    int call; /* an index of rc_calls */
    int origin_count;
    int origin_type;
    int result_count;
    int result_type;
    int rank;
    int count;
    int win;
    int from_bottom; /* pass MPI_BOTTOM in place of the buffers */
    int in_sections; /* pass this section of each; mpi_f08 only */
    struct rc_triplet triplets[2];
    MPI_Aint displacement;
    void *origin;
    void *result;
    const void *compare;
};

/* clang-format off */
#define RC_FORTRAN_ROUTINES(X, prefix) \
    X(prefix, int, has_sections, (void)) /* MPI_SUBARRAYS_SUPPORTED */ \
    X(prefix, int, alloc_mem, (MPI_Aint bytes, void **memory)) \
    X(prefix, int, free_mem, (void *memory)) \
    X(prefix, int, create, \
      (int flavour, unsigned char **base, MPI_Aint bytes, int unit, int comm, int *win)) \
    X(prefix, int, free, (int *win)) \
    X(prefix, int, reattach, (int win, void *memory, MPI_Aint bytes, MPI_Aint *address)) \
    X(prefix, int, shared_query, (int win, int rank, MPI_Aint *bytes, int *unit, void **base)) \
    X(prefix, int, open_epoch, (int win, int mode, int origin, int target)) /* enum rc_mode */ \
    X(prefix, int, flush, (int win, int target)) \
    X(prefix, int, close_epoch, (int win, int mode, int target)) \
    X(prefix, int, issue, (const struct rc_fortran_arguments *arguments, int *request)) \
    X(prefix, int, get_attr, (int win, int key, MPI_Aint *value)) /* -1 if it is not set */ \
    X(prefix, int, predefined, (int win, MPI_Aint values[4])) /* base, size, unit, flavour */ \
    X(prefix, int, set_attr, (int win, MPI_Aint value, MPI_Aint extra, int *new_key)) \
    X(prefix, MPI_Aint, last_deleted, (int *win)) /* value plus extra, as the callback got them */ \
    X(prefix, int, extend_name, (int win)) /* reads the name, and sets it with " cells" added */

/* NOLINTBEGIN(bugprone-macro-parentheses): these are declarations */
#define RC_AS_MEMBER(prefix, type, name, parameters) type (*name) parameters;
#define RC_AS_PROTOTYPE(prefix, type, name, parameters) type prefix##name parameters;
#define RC_AS_VALUE(prefix, type, name, parameters) .name = prefix##name,
/* NOLINTEND(bugprone-macro-parentheses) */

struct rc_binding {
    const char *name;
    const char *absence; /* why it was not built, or NULL */
    RC_FORTRAN_ROUTINES(RC_AS_MEMBER, )
};

RC_FORTRAN_ROUTINES(RC_AS_PROTOTYPE, rc_f08_)
RC_FORTRAN_ROUTINES(RC_AS_PROTOTYPE, rc_mpi_)

static const struct rc_binding rc_bindings[] = {
#ifdef RC_WITHOUT_MPI_F08
    {"mpi_f08", .absence = RC_WITHOUT_MPI_F08},
#else
    {"mpi_f08", RC_FORTRAN_ROUTINES(RC_AS_VALUE, rc_f08_)},
#endif
#ifdef RC_WITHOUT_MPI
    {"mpi", .absence = RC_WITHOUT_MPI},
#else
    {"mpi", RC_FORTRAN_ROUTINES(RC_AS_VALUE, rc_mpi_)},
#endif
};
/* clang-format on */

#endif
