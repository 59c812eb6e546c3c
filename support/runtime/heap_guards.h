/* Guard bytes behind the blocks that anyone, the library included, allocates during a case.
 *
 * A library that overruns a temporary buffer damages the allocator's records, and whichever later
 * case trips over them would get the blame. With guards, the case that did it fails, and the launch
 * ends there. There are none under Valgrind, which sees more: they would add to the size of each
 * leak, and hide a short overrun from it. */
#ifndef RC_HEAP_GUARDS_H
#define RC_HEAP_GUARDS_H

#include <stddef.h>

void rc_heap_guards_start(void);

/* Checks the blocks that are still in use, and forgets them. */
void rc_heap_guards_stop(void);

/* For allocator.c. A block gets a guard if it was given more room than it asked for. */
size_t rc_heap_guards_room(size_t bytes);
void rc_heap_guards_add(void *start, size_t bytes);
void rc_heap_guards_remove(const void *start);

#endif
