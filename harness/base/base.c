#include "harness/base/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static bool bisecting;

void statuses_are_for_bisecting(void)
{
    bisecting = true;
}

enum status outward_status(enum status status)
{
    return bisecting && (status == STATUS_ABSENT || status == STATUS_UNTRUSTED) ? STATUS_UNTESTABLE
                                                                                : status;
}

__attribute__((format(printf, 1, 0))) static void complain(const char *format, va_list arguments)
{
    fflush(stdout);
    fputs("rmacheck: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void die(enum status status, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    exit((int)outward_status(status));
}

void notify(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        die(STATUS_UNTRUSTED, "out of memory");
    return memory;
}

void *grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    if (items && needed <= *capacity)
        return items;
    *capacity = needed + needed / 2 + 1;
    items = *capacity <= SIZE_MAX / size ? realloc(items, *capacity * size) : NULL;
    if (!items)
        die(STATUS_UNTRUSTED, "out of memory");
    return items;
}

void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, compare);
}

double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}
