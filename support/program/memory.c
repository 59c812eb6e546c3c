#include "support/program/memory.h"

#include "support/runtime/check.h"

#include <stdlib.h>
#include <sys/mman.h>

static size_t padded(const struct fz_memory *memory)
{
    return memory->skew + memory->bytes + 2 * (size_t)RC_GUARD_BYTES;
}

void fz_memory_obtain(struct fz_memory *memory, struct fz_slots *stack, unsigned slot_kind,
                      unsigned item)
{
    static struct fz_slots statics;
    void *block = NULL;

    if (memory->kind == FZ_STACK || memory->kind == FZ_STATIC)
        block = (memory->kind == FZ_STACK ? stack : &statics)->bytes[slot_kind][item];
    else if (memory->kind == FZ_ALLOC_MEM)
        RC_MPI(MPI_Alloc_mem((MPI_Aint)padded(memory), MPI_INFO_NULL, &block));
    else if (memory->kind == FZ_MAPPED)
        block =
            mmap(NULL, padded(memory), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    else
        block = rc_alloc(padded(memory), 1);
    if (block == MAP_FAILED)
        rc_die("%zu bytes cannot be mapped", padded(memory));
    memory->start = (unsigned char *)block + RC_GUARD_BYTES + memory->skew;
    rc_guards_set(memory->start, memory->bytes);
}

void fz_memory_release(const struct fz_memory *memory, const char *role)
{
    void *block = memory->start - RC_GUARD_BYTES - memory->skew;

    rc_guards_check(memory->start, memory->bytes, role);
    rc_guards_lift(memory->start, memory->bytes);
    if (memory->kind == FZ_ALLOC_MEM)
        RC_MPI(MPI_Free_mem(block));
    else if (memory->kind == FZ_MAPPED)
        munmap(block, padded(memory));
    else if (memory->kind != FZ_STACK && memory->kind != FZ_STATIC)
        free(block);
}
