/* Tells the harness which cases leave blocks allocated, so that it can give those to Valgrind.
 *
 * Valgrind is too slow for every case, but only it can say whether a block is lost, and whose it
 * is. Natively, each block is noted with its case and its *origin*, which is its size and the call
 * site that allocated it. An origin is the same in every launch, so the harness can tell a thousand
 * cases with one leak from a case that has another. */
#ifndef RC_LEAK_SCREEN_H
#define RC_LEAK_SCREEN_H

#include <stddef.h>

/* The blocks that any thread allocates from now on are those of case `number` of the launch. */
void rc_leak_screen_start(size_t number);
void rc_leak_screen_stop(void);

/* Writes to the case stream what has changed since the last report: the origins of which a case
 * still holds blocks, and those of which it no longer does. The report after MPI_Finalize is exact.
 * If a launch does not get that far, its cases seem to hold the library's pools as well. */
void rc_leak_screen_report(void);

/* For allocator.c. */
void rc_leak_screen_add(const void *start, size_t bytes, const void *caller);
void rc_leak_screen_remove(const void *start);

#endif
