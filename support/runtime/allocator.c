#include "support/runtime/allocator.h"

#include "support/runtime/heap_guards.h"
#include "support/runtime/leak_screen.h"
#include "support/runtime/sanitizer.h"
#include "support/runtime/valgrind.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED
#endif
#endif

/* A sanitizer has an allocator of its own, which must not be called before it has started. */
#if defined(SANITIZED) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)

int64_t rc_heap_bytes_in_use(void)
{
    return (int64_t)rc_sanitizer_bytes_in_use();
}

#else

static _Atomic int64_t bytes_in_use;

/* Valgrind does its own counting, and a block whose address we kept would never be lost to it. The
 * same holds for a sanitizer that no macro tells of: LeakSanitizer, or a preloaded one. */
static bool under_checker;

int64_t rc_heap_bytes_in_use(void)
{
    return rc_sanitizer() ? (int64_t)rc_sanitizer_bytes_in_use() : bytes_in_use;
}

/* The allocator that would have been called, which may be a preloaded one. */
static struct {
    void *(*malloc)(size_t bytes);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *start, size_t bytes);
    void *(*memalign)(size_t alignment, size_t bytes);
    void *(*aligned_alloc)(size_t alignment, size_t bytes);
    int (*posix_memalign)(void **start, size_t alignment, size_t bytes);
    size_t (*usable_size)(void *start);
    void (*free)(void *start);
} next;

static void look_up(void *function, const char *name)
{
    void *address = dlsym(RTLD_NEXT, name);
    memcpy(function, &address, sizeof address);
}

/* dlsym itself allocates, and so calls our malloc before we know the real one. Such a call gets
 * false, and fails as if memory had run out, which dlsym tolerates. */
static bool find_next(void)
{
    static volatile bool started;

    if (!started) {
        started = true;
        under_checker = RUNNING_ON_VALGRIND || rc_sanitizer();
        look_up(&next.malloc, "malloc");
        look_up(&next.calloc, "calloc");
        look_up(&next.realloc, "realloc");
        look_up(&next.memalign, "memalign");
        look_up(&next.aligned_alloc, "aligned_alloc");
        look_up(&next.posix_memalign, "posix_memalign");
        look_up(&next.usable_size, "malloc_usable_size");
        look_up(&next.free, "free");
    }
    return next.free != NULL;
}

/* `room` is more than `bytes` if the block was made larger for a guard. */
static void *allocated(void *start, size_t bytes, size_t room, const void *caller)
{
    if (!start || under_checker)
        return start;
    bytes_in_use += (int64_t)next.usable_size(start);
    if (room > bytes)
        rc_heap_guards_add(start, bytes);
    rc_leak_screen_add(start, bytes, caller);
    return start;
}

static void before_free(void *start)
{
    if (!start || under_checker)
        return;
    rc_heap_guards_remove(start);
    rc_leak_screen_remove(start);
    bytes_in_use -= (int64_t)next.usable_size(start);
}

/* The functions are weak, so that a static link takes the C library's. */

__attribute__((weak)) void *malloc(size_t bytes)
{
    const size_t room = rc_heap_guards_room(bytes);

    if (!find_next())
        return NULL;
    return allocated(next.malloc(room), bytes, room, __builtin_return_address(0));
}

__attribute__((weak)) void *calloc(size_t count, size_t size)
{
    if (!find_next())
        return NULL;
    if (size > 0 && count > SIZE_MAX / size)
        return next.calloc(count, size);
    const size_t room = rc_heap_guards_room(count * size);
    return allocated(next.calloc(room, 1), count * size, room, __builtin_return_address(0));
}

__attribute__((weak)) void *realloc(void *start, size_t bytes)
{
    const size_t room = rc_heap_guards_room(bytes);

    if (!find_next())
        return NULL;
    before_free(start);
    return allocated(next.realloc(start, room), bytes, room, __builtin_return_address(0));
}

/* Aligned blocks get no guard, since their sizes are often whole pages. */

__attribute__((weak)) void *memalign(size_t alignment, size_t bytes)
{
    if (!find_next())
        return NULL;
    return allocated(next.memalign(alignment, bytes), bytes, bytes, __builtin_return_address(0));
}

__attribute__((weak)) void *aligned_alloc(size_t alignment, size_t bytes)
{
    if (!find_next())
        return NULL;
    return allocated(next.aligned_alloc(alignment, bytes), bytes, bytes,
                     __builtin_return_address(0));
}

__attribute__((weak)) int posix_memalign(void **start, size_t alignment, size_t bytes)
{
    const int error = find_next() ? next.posix_memalign(start, alignment, bytes) : ENOMEM;

    if (!error)
        allocated(*start, bytes, bytes, __builtin_return_address(0));
    return error;
}

/* A caller that asks for the usable size may write to all of it, so the block loses its guard. */
__attribute__((weak)) size_t malloc_usable_size(void *start)
{
    rc_heap_guards_remove(start);
    return find_next() ? next.usable_size(start) : 0;
}

__attribute__((weak)) void free(void *start)
{
    if (!find_next())
        return;
    before_free(start);
    next.free(start);
}

#endif
