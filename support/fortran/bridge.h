/* Windows and transfers of the support library, made through the Fortran routines. */
#ifndef RC_FORTRAN_BRIDGE_H
#define RC_FORTRAN_BRIDGE_H

#include "support/api/transfer.h"
#include "support/fortran/routines.h"
#include "support/runtime/abi.h"

/* Names the MPI call in a failure, as RC_MPI does. */
#define RC_FORTRAN(name, call) (rc_watchdog_call(name), rc_require_success(name, call))

enum { RC_FORTRAN_ELEMENTS = RC_ROWS * RC_COLUMNS, RC_FORTRAN_UNIT = 4 };

/* What Fortran passes as the origin and the result. */
struct rc_fortran_buffer {
    const char *name;
    bool from_bottom;
    struct rc_triplet triplets[2]; /* none for the whole array */
};

/* The parameters of a Fortran case. Only those that make a call have a buffer. */
struct parameters {
    const struct rc_binding *binding;
    const struct rc_fortran_buffer *buffer;
};

bool rc_fortran_is_section(const struct rc_case *c);
size_t rc_fortran_count(const struct rc_case *c);

/* The precondition of every Fortran case. */
const char *rc_fortran_absence(const struct rc_case *c);

struct rc_window rc_fortran_window(const struct rc_case *c, void *memory);
struct rc_transfer rc_fortran_transfer(const struct rc_case *c);

/* Makes the transfer's call, and waits for its request. */
void rc_fortran_issue(const struct rc_transfer_run *run);

#endif
