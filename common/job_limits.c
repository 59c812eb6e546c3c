#include "common/job_limits.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The limit that the cgroup in this directory sets, or 0 for none. */
typedef uint64_t limit_reader(const char *directory);

/* The number at that position in a cgroup's file. A missing file, "max" and -1 all mean that there
 * is no limit, and give 0. */
static uint64_t number_in(const char *directory, const char *name, int position)
{
    char text[3 * PATH_MAX];
    long long number = 0;

    snprintf(text, sizeof text, "%s/%s", directory, name);
    FILE *file = fopen(text, "re");
    if (!file)
        return 0;
    char *rest = fgets(text, sizeof text, file);
    for (int i = 0; rest && i <= position; i++)
        number = strtoll(rest, &rest, 10);
    fclose(file);
    return number > 0 ? (uint64_t)number : 0;
}

static uint64_t tighter(uint64_t limit, uint64_t other)
{
    return other > 0 && (limit == 0 || other < limit) ? other : limit;
}

static uint64_t memory_of_group(const char *directory)
{
    return tighter(number_in(directory, "memory.max", 0),
                   number_in(directory, "memory.limit_in_bytes", 0));
}

static uint64_t cpus_for(uint64_t quota, uint64_t period)
{
    return period > 0 ? (quota + period - 1) / period : 0;
}

/* Version 2 of cgroups has the quota and its period in one file, "200000 100000" for two CPUs.
 * Version 1 has a file for each. */
static uint64_t cpus_of_group(const char *directory)
{
    return tighter(cpus_for(number_in(directory, "cpu.max", 0), number_in(directory, "cpu.max", 1)),
                   cpus_for(number_in(directory, "cpu.cfs_quota_us", 0),
                            number_in(directory, "cpu.cfs_period_us", 0)));
}

static bool is_among(const char *controller, char *list)
{
    char *rest = NULL;

    for (const char *name = strtok_r(list, ",", &rest); name; name = strtok_r(NULL, ",", &rest))
        if (strcmp(name, controller) == 0)
            return true;
    return false;
}

/* Slurm limits the job's cgroup, and runs each task in one further down. In a container the group's
 * path may not exist at all, because the container's group is mounted as the top. So every group up
 * to the top counts.
 *
 * A line of /proc/self/cgroup is "0::/job/step" in version 2. In version 1 it is
 * "4:cpu,cpuacct:/job/step", and each controller has a tree of its own. */
static uint64_t tightest_limit(const char *root, const char *controller, limit_reader *limit_of)
{
    uint64_t limit = 0;
    char line[PATH_MAX];

    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(line, "re");
    if (!groups)
        return 0;
    while (fgets(line, sizeof line, groups)) {
        char *group = line;
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        if (!group || (*controllers && !is_among(controller, controllers)))
            continue;
        for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
            char directory[2 * PATH_MAX];
            *end = '\0';
            snprintf(directory, sizeof directory, "%s/sys/fs/cgroup/%s%s", root,
                     *controllers ? controller : "", group);
            limit = tighter(limit, limit_of(directory));
        }
    }
    fclose(groups);
    return limit;
}

uint64_t rc_memory_limit(const char *root)
{
    return tighter((uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE),
                   tightest_limit(root, "memory", memory_of_group));
}

uint64_t rc_cpu_limit(const char *root)
{
    return tightest_limit(root, "cpu", cpus_of_group);
}
