/* The memory and the CPU time that this process's job may use. A batch system or a container sets
 * such limits on the process's cgroup, or on one above it. `root` is put before /proc and /sys, and
 * is "" but in tests. */
#ifndef RC_JOB_LIMITS_H
#define RC_JOB_LIMITS_H

#include <stdint.h>

/* In bytes, and never more than the node has. */
uint64_t rc_memory_limit(const char *root);

/* How many CPUs' worth of time, rounded up, or 0 for no limit. */
uint64_t rc_cpu_limit(const char *root);

#endif
