#include "harness/launch/cores.h"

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

/* cgroup v2 has the quota and its period in one file: "200000 100000" for two CPUs' worth of time,
 * and "max 100000" for no limit. v1 has a file for each, and a quota of -1 for no limit. */
static size_t quota_of_group(const char *directory)
{
    const char *both = or_else(file_start(path_join(directory, "cpu.max")),
                               format("%s %s", file_start(path_join(directory, "cpu.cfs_quota_us")),
                                      file_start(path_join(directory, "cpu.cfs_period_us"))));
    char *rest = NULL;
    const long long quota = strtoll(both, &rest, 10);
    const long long period = strtoll(rest, NULL, 10);

    return quota > 0 && period > 0 ? (size_t)((quota + period - 1) / period) : 0;
}

static size_t tighter(size_t limit, size_t other)
{
    return other > 0 && (limit == 0 || other < limit) ? other : limit;
}

/* A batch system or systemd sets the quota on a parent of the group that the process is in. In a
 * container the group's path may not exist, because the container's group is mounted as the top. */
static size_t quota_up_to(const char *top, const char *group)
{
    struct strings names = split(group, "/");
    size_t least = quota_of_group(top);

    for (; names.count > 0; names.count--)
        least = tighter(least, quota_of_group(path_join(top, join(&names, "/"))));
    free(names.items);
    return least;
}

size_t cgroup_cpus(const char *membership, const char *mount)
{
    const char *v1 = regex_first("^[0-9]+:[a-z,]*cpu[,:][^/]*(.*)", membership);

    if (v1)
        return quota_up_to(path_join(mount, "cpu"), v1);
    return quota_up_to(mount, or_else(regex_first("^0::(.*)", membership), "/"));
}

static size_t own_cgroup_cpus(void)
{
    static const char path[] = "/proc/self/cgroup";
    struct text membership = {0};

    if (path_exists(path))
        read_input_file(path, &membership);
    const size_t cpus = cgroup_cpus(text_view(&membership), "/sys/fs/cgroup");
    text_clear(&membership);
    return cpus;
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
    merge_down_to(&cores, tighter(granted, own_cgroup_cpus()));
    return cores;
}
