#include "support/runtime/heap_guards.h"

#include "support/runtime/check.h"
#include "support/runtime/sanitizer.h"
#include "support/runtime/valgrind.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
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
    guarding = !RUNNING_ON_VALGRIND && !rc_sanitizer();
}

void rc_heap_guards_stop(void)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; guarding && i < SLOTS; i++)
        check_and_forget(&blocks[i]);
    guarding = false;
    pthread_mutex_unlock(&lock);
}

static struct block *slot_of(const void *start)
{
    return &blocks[(uintptr_t)start / 16 % SLOTS];
}

size_t rc_heap_guards_room(size_t bytes)
{
    return guarding && bytes > 0 && bytes < SIZE_MAX - sizeof guard ? bytes + sizeof guard : bytes;
}

void rc_heap_guards_add(void *start, size_t bytes)
{
    pthread_mutex_lock(&lock);
    if (guarding) {
        check_and_forget(slot_of(start));
        memcpy((unsigned char *)start + bytes, guard, sizeof guard);
        *slot_of(start) = (struct block){start, bytes};
    }
    pthread_mutex_unlock(&lock);
}

void rc_heap_guards_remove(const void *start)
{
    if (!guarding)
        return;
    pthread_mutex_lock(&lock);
    if (slot_of(start)->start == start)
        check_and_forget(slot_of(start));
    pthread_mutex_unlock(&lock);
}
