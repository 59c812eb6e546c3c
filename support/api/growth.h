/* Finds memory that grows with use, even if it stays reachable or is freed at finalize. */
#ifndef RC_GROWTH_H
#define RC_GROWTH_H

#include "support/runtime/case.h"

/* Collective. Repeats `cycle` in series, called spans: one to warm up, and then spans that double
 * in length from `first_span` cycles. The case fails if a rank's heap grows in every one of them,
 * or its other mappings, its file descriptors or its threads do. A slight growth gets further
 * spans, until it is plain or has stopped. */
void rc_check_level_heap(const struct rc_case *c, int first_span, void (*cycle)(void *context),
                         void *context);

/* The number of entries in a directory such as /proc/self/fd; 0 if it cannot be read. */
size_t rc_count_entries(const char *directory);

/* A precondition. */
const char *rc_needs_heap_statistics(const struct rc_case *c);

/* Runs one span. The harness looks for this function's name in Valgrind's backtraces, to tell which
 * blocks the span allocated. */
void rc_growth_span(int cycles, void (*cycle)(void *context), void *context);

#endif
