#include "harness/launch/cores.h"

#include "common/job_limits.h"
#include "harness/base/files.h"

#include <stdlib.h>
#include <string.h>

static cpu_set_t affinity(void)
{
    cpu_set_t allowed;

    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        CPU_ZERO(&allowed);
    return allowed;
}

int usable_cpus(void)
{
    const cpu_set_t allowed = affinity();

    return CPU_COUNT(&allowed) > 0 ? CPU_COUNT(&allowed) : 1;
}

/* The hardware threads of a core need not have neighbouring numbers: CPU 8 is often the second
 * thread of CPU 0. They have the same list of siblings, though. */
struct cores cores_among(const cpu_set_t *allowed, const char *topology)
{
    struct cores cores = {0};
    struct table numbers = {0};

    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, allowed))
            continue;
        const char *path = format("%s/cpu%zu/topology/thread_siblings_list", topology, cpu);
        size_t *number = table_at(&numbers, or_else(file_start(path), path));

        if (!*number) {
            PUSH(&cores, (cpu_set_t){0});
            *number = cores.count;
        }
        CPU_SET(cpu, AT_POSITION(&cores, *number));
    }
    table_free(&numbers);
    return cores;
}

static void merge_down_to(struct cores *cores, size_t count)
{
    if (count == 0 || count >= cores->count)
        return;
    for (size_t i = count; i < cores->count; i++)
        CPU_OR(&cores->items[i % count], &cores->items[i % count], &cores->items[i]);
    cores->count = count;
}

struct cores cores_given(size_t granted)
{
    const cpu_set_t allowed = affinity();
    struct cores cores = cores_among(&allowed, "/sys/devices/system/cpu");

    /* Without a mask, as on a machine with more CPUs than it holds, all of them count as one core.
     */
    if (cores.count == 0) {
        PUSH(&cores, allowed);
        memset(cores.items, 0xff, sizeof allowed);
    }
    merge_down_to(&cores, granted);
    merge_down_to(&cores, rc_cpu_limit(""));
    return cores;
}
