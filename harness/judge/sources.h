/* Finds and reads the expected files that apply to a stack. */
#ifndef HARNESS_SOURCES_H
#define HARNESS_SOURCES_H

#include "harness/judge/expected.h"

/* What a run is judged by. With none of them, that is the standard alone. */
struct sources {
    const char *shipped;        /* a directory, or NULL */
    struct strings users;       /* directories */
    const struct run *baseline; /* or NULL */
};

/* The entries for one stack, with cancels applied. Those of later directories come first. */
struct entries sources_load(const struct sources *sources, const struct stack *stack);

/* The entries for all transports of a library, cancel blocks among them. It rejects a malformed
 * file and names those that no run would read, so that mistakes show before anything is launched.
 */
struct entries sources_survey(const struct sources *sources, const char *mpi);

const char *expected_path(const char *directory, const char *mpi, const char *transport);

#endif
