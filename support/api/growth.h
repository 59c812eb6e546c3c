/* Finds memory that grows with use, even if it stays reachable or is freed at finalize. */
#ifndef RC_GROWTH_H
#define RC_GROWTH_H

#include "support/runtime/case.h"

/* Pools and caches grow for a while and then stop, whereas a leak goes on. We take a cache that
 * gains an entry with each RMA call to be full after this many. */
enum { RC_CALLS_TO_FILL_CACHES = 4096 };

struct rc_cycles {
    int first_span;     /* the number of cycles to warm up with, and then to measure first */
    int to_fill_caches; /* the number after which whatever still grows is a leak */
};

/* Collective. Repeats `cycle` in series, called spans, that double in length. The case passes as
 * soon as each of a rank's heap, other mappings, file descriptors and threads has stayed level in
 * one span. It fails if one of them still grows in the span that begins once the caches are full,
 * or has grown by more than any pool would. */
void rc_check_level_heap(const struct rc_case *c, struct rc_cycles cycles,
                         void (*cycle)(void *context), void *context);

/* For a cycle that starts and ends MPI, and so is too slow for long spans and has no communicator.
 * The case fails if something grows in every one of a few cycles, after the first two. */
void rc_check_level_process(void (*cycle)(void *context), void *context);

/* The number of entries in a directory such as /proc/self/fd; 0 if it cannot be read. */
size_t rc_count_entries(const char *directory);

/* A precondition. */
const char *rc_needs_heap_statistics(const struct rc_case *c);

/* Runs one span. The harness looks for this function's name in Valgrind's backtraces, to tell which
 * blocks the span allocated. */
void rc_growth_span(int cycles, void (*cycle)(void *context), void *context);

#endif
