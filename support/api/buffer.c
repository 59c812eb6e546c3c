#include "support/api/buffer.h"

#include "support/runtime/check.h"
#include "support/runtime/valgrind.h"

#include <stdlib.h>
#include <string.h>

/* Guards differ from buffer to buffer, or copying one guard over another would go unseen. */
static unsigned char guard_byte(const void *memory)
{
    return (unsigned char)(0x81 + (uintptr_t)memory / 16 % 113);
}

static void forbid_guards(unsigned char *memory, size_t bytes)
{
    (void)VALGRIND_MAKE_MEM_NOACCESS(memory - RC_GUARD_BYTES, RC_GUARD_BYTES);
    (void)VALGRIND_MAKE_MEM_NOACCESS(memory + bytes, RC_GUARD_BYTES);
}

void rc_guards_lift(void *memory, size_t bytes)
{
    (void)VALGRIND_MAKE_MEM_DEFINED((unsigned char *)memory - RC_GUARD_BYTES, RC_GUARD_BYTES);
    (void)VALGRIND_MAKE_MEM_DEFINED((unsigned char *)memory + bytes, RC_GUARD_BYTES);
}

void rc_guards_set(void *memory, size_t bytes)
{
    memset((unsigned char *)memory - RC_GUARD_BYTES, guard_byte(memory), RC_GUARD_BYTES);
    memset((unsigned char *)memory + bytes, guard_byte(memory), RC_GUARD_BYTES);
    forbid_guards(memory, bytes);
}

void rc_guards_check(void *memory, size_t bytes, const char *role)
{
    const unsigned char *start = memory;
    const unsigned char guard = guard_byte(memory);

    rc_guards_lift(memory, bytes);
    for (size_t i = 0; i < RC_GUARD_BYTES; i++) {
        if (*(start - 1 - i) != guard)
            rc_fail("wrong", "overrun", "byte %zu before the %s was overwritten", i + 1, role);
        if (start[bytes + i] != guard)
            rc_fail("wrong", "overrun", "byte %zu after the %s was overwritten", i + 1, role);
    }
    forbid_guards(memory, bytes);
}

enum { MOST_SPARES = 64 };

static _Thread_local struct {
    bool wanted;
    size_t count;
    struct spare {
        unsigned char *buffer;
        size_t bytes;
    } items[MOST_SPARES];
} spares;

static unsigned char *take_spare(size_t bytes)
{
    for (size_t i = 0; i < spares.count; i++) {
        const struct spare spare = spares.items[i];
        if (spare.bytes == bytes) {
            spares.items[i] = spares.items[--spares.count];
            return memset(spare.buffer, 0, bytes);
        }
    }
    return NULL;
}

void rc_buffers_reuse(bool wanted)
{
    spares.wanted = wanted;
    while (spares.count > 0)
        free(spares.items[--spares.count].buffer - RC_GUARD_BYTES);
}

void *rc_buffer_new(size_t bytes)
{
    unsigned char *spare = take_spare(bytes);

    if (spare)
        return spare;
    unsigned char *block = rc_alloc(bytes + 2 * (size_t)RC_GUARD_BYTES, 1);
    rc_guards_set(block + RC_GUARD_BYTES, bytes);
    return block + RC_GUARD_BYTES;
}

void rc_buffer_free(void *buffer, size_t bytes, const char *role)
{
    rc_guards_check(buffer, bytes, role);
    if (spares.wanted && spares.count < MOST_SPARES)
        spares.items[spares.count++] = (struct spare){buffer, bytes};
    else
        free((unsigned char *)buffer - RC_GUARD_BYTES);
}
