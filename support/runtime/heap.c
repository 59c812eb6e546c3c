#include "support/runtime/heap.h"

#include "support/runtime/check.h"
#include "support/runtime/valgrind.h"

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Only this many blocks are tracked at a time. When a new block takes the slot of an older one, the
 * older one's guard is checked then, and not again. */
enum { SLOTS = 251 };

static const unsigned char guard[16] = {0xd1, 0x9e, 0x4b, 0xe7, 0x35, 0xa8, 0x6c, 0xf2,
                                        0x1d, 0xb9, 0x83, 0x57, 0xca, 0x2e, 0x71, 0x96};

static struct block {
    unsigned char *start;
    size_t bytes;
} blocks[SLOTS];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool guarding;

static void check_and_forget(struct block *block)
{
    if (block->start && memcmp(block->start + block->bytes, guard, sizeof guard) != 0) {
        rc_fail("wrong", "overrun", "the heap was overwritten after a block of %zu bytes",
                block->bytes);
        rc_tap("Bail out! %s: %s", rc_case_id(), rc_tally().message);
        rc_abandon();
    }
    block->start = NULL;
}

void rc_heap_guards_start(void)
{
    guarding = !RUNNING_ON_VALGRIND;
}

void rc_heap_guards_stop(void)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; guarding && i < SLOTS; i++)
        check_and_forget(&blocks[i]);
    guarding = false;
    pthread_mutex_unlock(&lock);
}

/* A sanitizer has an allocator of its own, which must not be called before it has started. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED
#endif
#endif
#if !defined(SANITIZED) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

static struct block *slot_of(const void *start)
{
    return &blocks[(uintptr_t)start / 16 % SLOTS];
}

static size_t room_for(size_t bytes)
{
    return guarding && bytes > 0 && bytes < SIZE_MAX - sizeof guard ? bytes + sizeof guard : bytes;
}

static void *guarded(void *start, size_t bytes, size_t room)
{
    if (!start || room == bytes)
        return start;
    pthread_mutex_lock(&lock);
    if (guarding) {
        check_and_forget(slot_of(start));
        memcpy((unsigned char *)start + bytes, guard, sizeof guard);
        *slot_of(start) = (struct block){start, bytes};
    }
    pthread_mutex_unlock(&lock);
    return start;
}

static void release(const void *start)
{
    if (!guarding)
        return;
    pthread_mutex_lock(&lock);
    if (slot_of(start)->start == start)
        check_and_forget(slot_of(start));
    pthread_mutex_unlock(&lock);
}

/* The allocator that would have been called, which may be a preloaded one. */
static struct {
    void *(*malloc)(size_t bytes);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *start, size_t bytes);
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
        look_up(&next.malloc, "malloc");
        look_up(&next.calloc, "calloc");
        look_up(&next.realloc, "realloc");
        look_up(&next.usable_size, "malloc_usable_size");
        look_up(&next.free, "free");
    }
    return next.free != NULL;
}

/* Weak, so that a static link takes the C library's. */

__attribute__((weak)) void *malloc(size_t bytes)
{
    const size_t room = room_for(bytes);
    return find_next() ? guarded(next.malloc(room), bytes, room) : NULL;
}

__attribute__((weak)) void *calloc(size_t count, size_t size)
{
    if (!find_next())
        return NULL;
    if (size > 0 && count > SIZE_MAX / size)
        return next.calloc(count, size);
    const size_t room = room_for(count * size);
    return guarded(next.calloc(room, 1), count * size, room);
}

__attribute__((weak)) void *realloc(void *start, size_t bytes)
{
    const size_t room = room_for(bytes);

    release(start);
    return find_next() ? guarded(next.realloc(start, room), bytes, room) : NULL;
}

/* A caller that asks for the usable size may write to all of it, guard included, so the block is no
 * longer tracked. */
__attribute__((weak)) size_t malloc_usable_size(void *start)
{
    release(start);
    return find_next() ? next.usable_size(start) : 0;
}

__attribute__((weak)) void free(void *start)
{
    release(start);
    if (find_next())
        next.free(start);
}

#endif
