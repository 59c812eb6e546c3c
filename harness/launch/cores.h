/* The physical cores that this process may use. */
#ifndef HARNESS_CORES_H
#define HARNESS_CORES_H

#include "harness/base/base.h"

#include <sched.h>

/* Each item has the CPUs of one core: its hardware threads. */
struct cores {
    VECTOR_OF(cpu_set_t);
};

/* The cores of the CPUs in `allowed`. `topology` is a directory like /sys/devices/system/cpu. */
struct cores cores_among(const cpu_set_t *allowed, const char *topology);

/* Those in this process's affinity mask. A batch job or container may be granted fewer CPUs than
 * that mask has, without being told which. Several cores then count as one core, until there are no
 * more than `granted` (0 for no such limit) or than the cgroup's quota. */
struct cores cores_given(size_t granted);

/* The number of CPUs in the affinity mask. */
int usable_cpus(void);

#endif
