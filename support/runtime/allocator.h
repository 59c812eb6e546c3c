/* Takes the place of malloc and its relatives for the whole process, the MPI library included, and
 * passes each call on to the real allocator, whichever that is. On the way it counts the bytes in
 * use, and shows each block to the heap guards and to the leak screen. Under Valgrind or a
 * sanitizer, which see more, there is neither. */
#ifndef RC_ALLOCATOR_H
#define RC_ALLOCATOR_H

#include <stdint.h>

/* Only the difference between two readings has a meaning. It is always 0 under Valgrind, and in a
 * program that is linked statically. */
int64_t rc_heap_bytes_in_use(void);

#endif
