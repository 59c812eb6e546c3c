/* What a frame is, by the "owner" and "frames" rules in data/owners.conf. */
#ifndef HARNESS_OWNER_H
#define HARNESS_OWNER_H

#include "harness/memory/record.h"

enum role {
    ROLE_WRAPPER = 1 << 0, /* asks for memory on its caller's behalf */
    ROLE_LOAD = 1 << 1,
    ROLE_INIT = 1 << 2,
    ROLE_FINALIZE = 1 << 3,
    ROLE_ONCE = 1 << 4,
    ROLE_THREAD = 1 << 5,
    ROLE_SETUP = 1 << 6,      /* a library's own start-up; it counts only in a truncated stack */
    ROLE_MAKER = 1 << 7,      /* makes an object that its caller must free */
    ROLE_LENDER = 1 << 8,     /* allocates or frees for its caller, as MPI_Alloc_mem does */
    ROLE_RELAY = 1 << 9,      /* the layer of "rmacheck exec" */
    ROLE_ALLOCATOR = 1 << 10, /* a wrapper only when another owner calls it */
    ROLE_DISPATCH = 1 << 11,  /* calls its owner's code, wherever that is linked */
    ROLE_HELPER = 1 << 12,    /* allocates for all of its library, so it is no place of its own */
    ROLE_DRIVER = 1 << 13,    /* runs only with some devices, or learns what the machine has */
};

struct frame_class {
    const char *owner; /* NULL if the frame alone does not tell */
    const char *part;
    unsigned roles;
    bool by_name; /* a rule knows its function or source, and not just its object */
};

struct frame_class classify_frame(const struct frame *frame);

bool is_mpi_owner(const char *owner);

#endif
