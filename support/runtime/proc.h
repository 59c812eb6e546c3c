/* What the kernel counts for this process. */
#ifndef RC_PROC_H
#define RC_PROC_H

#include <stdint.h>

/* The number with that index, from 0, in a file such as /proc/self/statm; 0 if it cannot be read.
 * It allocates nothing, so a case that watches the heap may call it. */
uint64_t rc_proc_number(const char *path, unsigned place);

#endif
