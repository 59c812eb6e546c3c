/* The memory that this process's job may use. */
#ifndef RC_MEMORY_LIMIT_H
#define RC_MEMORY_LIMIT_H

#include <stdint.h>

/* In bytes: the node's memory, or less where a batch system or a container has set a limit on the
 * process's cgroup or on one above it. `root` is put before /proc and /sys, and is "" but in tests.
 */
uint64_t rc_memory_limit(const char *root);

#endif
