#include "mapping.h"
#include "touched.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { REMEMBERED = 8, MAX_LINE = 1024 };

struct mapping {
    uintptr_t start, end;
    enum memory memory;
    uint64_t case_hash;
};

static uintptr_t heap_start;

__attribute__((constructor)) static void find_heap(void)
{
    heap_start = (uintptr_t)sbrk(0);
}

static enum memory classify(const void *address, const char *permissions)
{
    Dl_info object;

    if (permissions[1] != 'w')
        return MEMORY_READ_ONLY;
    if (strstr(permissions, "[stack]"))
        return MEMORY_STACK;
    if (dladdr(address, &object))
        return MEMORY_STATIC;
    /* Anonymous shared memory has a name too. */
    const char *const path = strchr(permissions, '/');
    return path && !strstr(path, "/dev/zero") && !strstr(path, "/SYSV") ? MEMORY_FILE
                                                                        : MEMORY_ORDINARY;
}

static struct mapping look_up(const void *address)
{
    struct mapping found = {0};
    FILE *const maps = fopen("/proc/self/maps", "re");
    char line[MAX_LINE], *rest;

    while (maps && !found.end && fgets(line, sizeof line, maps)) {
        const uintptr_t start = strtoul(line, &rest, 16), end = strtoul(rest + 1, &rest, 16);

        if (start <= (uintptr_t)address && (uintptr_t)address < end)
            found = (struct mapping){start, end, classify(address, rest + 1), running_case_hash()};
    }
    if (maps)
        fclose(maps);
    return found;
}

/* Reading the maps costs as much as a thousand puts, so answers are kept until the case ends. */
enum memory memory_at(const void *address)
{
    static _Thread_local struct mapping known[REMEMBERED];
    static _Thread_local size_t next;
    const uintptr_t value = (uintptr_t)address;

    if (!address || (heap_start <= value && value < (uintptr_t)sbrk(0)))
        return MEMORY_ORDINARY;

    const uint64_t case_hash = running_case_hash();
    for (const struct mapping *each = known; each < known + REMEMBERED; each++)
        if (each->case_hash == case_hash && each->start <= value && value < each->end)
            return each->memory;
    next = (next + 1) % REMEMBERED;
    known[next] = look_up(address);
    return known[next].memory;
}
