/* Turns the addresses in a launch's notes into places in the program's source, with addr2line. */
#ifndef HARNESS_PLACES_H
#define HARNESS_PLACES_H

#include "harness/exec/notes.h"
#include "harness/memory/record.h"

struct places {
    struct table by_address;
    struct {
        VECTOR_OF(struct frame);
    } frames;
};

/* Where a call to MPI came from. */
struct origin {
    const char *site;  /* "solver.c:42", or "solver.c:42 through libarmci"; NULL if MPI made it */
    const char *owner; /* of the code that made the call */
    const char *backtrace;
};

struct places places_find(const struct notebooks *notebooks);
void places_free(struct places *places);

/* `addresses` are return addresses, up to `count` or a 0. */
struct origin origin_of(const struct places *places, const struct notebook *notebook,
                        const uint64_t *addresses, size_t count);

#endif
