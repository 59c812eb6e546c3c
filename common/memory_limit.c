#include "common/memory_limit.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A line of /proc/self/cgroup is "0::/job/step" in version 2 of cgroups, and "4:memory:/job/step"
 * in version 1. */
static const struct version {
    const char *marker;
    const char *mount;
    const char *file;
} versions[] = {{"::/", "/sys/fs/cgroup", "memory.max"},
                {":memory:/", "/sys/fs/cgroup/memory", "memory.limit_in_bytes"}};

/* A file that is missing or says "max" sets no limit. */
static uint64_t lower_to_file(uint64_t limit, const char *path)
{
    FILE *file = fopen(path, "re");
    char line[32] = "";

    if (!file)
        return limit;
    const uint64_t bytes = fgets(line, sizeof line, file) ? strtoumax(line, NULL, 10) : 0;
    fclose(file);
    return bytes > 0 && bytes < limit ? bytes : limit;
}

/* Slurm limits the job's cgroup, and runs each task in one further down. */
static uint64_t lower_to_groups(uint64_t limit, const char *root, const struct version *version,
                                char *group)
{
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        char path[2 * PATH_MAX];
        *end = '\0';
        snprintf(path, sizeof path, "%s%s%s/%s", root, version->mount, group, version->file);
        limit = lower_to_file(limit, path);
    }
    return limit;
}

uint64_t rc_memory_limit(const char *root)
{
    uint64_t limit = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    char line[PATH_MAX];

    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(line, "re");
    if (!groups)
        return limit;
    while (fgets(line, sizeof line, groups)) {
        for (size_t i = 0; i < sizeof versions / sizeof *versions; i++) {
            char *marker = strstr(line, versions[i].marker);
            if (marker)
                limit = lower_to_groups(limit, root, &versions[i], strchr(marker, '/'));
        }
    }
    fclose(groups);
    return limit;
}
