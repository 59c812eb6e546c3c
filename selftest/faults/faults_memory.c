/* Leaks and stray accesses. The volatile objects keep an optimiser from removing them. */
#include "datatype.h"
#include "fault.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

enum { INIT_BYTES = 24, RGET_BYTES = 48, LOCK_BYTES = 64 };

struct lock_record {
    struct lock_record *next;
};

static void *volatile init_block;
static volatile unsigned char overread_byte;
static struct lock_record *_Atomic lock_records;

static int keep_block(struct call *call)
{
    init_block = malloc(INIT_BYTES);
    return forward(call);
}

static int lose_block(struct call *call)
{
    void *volatile block = malloc(RGET_BYTES);

    if (block)
        block = NULL;
    return forward(call); /* NOLINT(clang-analyzer-unix.Malloc): the fault */
}

static int read_past_origin(struct call *call)
{
    const unsigned char *const end =
        (const unsigned char *)call->origin_address + shape_bytes(call->origin);

    /* The next page may be unmapped, and the native pass must not see this fault. */
    if ((uintptr_t)end % (uintptr_t)sysconf(_SC_PAGESIZE) != 0)
        overread_byte = *end;
    return forward(call);
}

static int keep_lock_record(struct call *call)
{
    struct lock_record *const record = malloc(LOCK_BYTES);

    if (record)
        record->next = atomic_exchange(&lock_records, record);
    return forward(call);
}

static void free_lock_records(const struct call *call)
{
    while (call->id == CALL_FINALIZE && lock_records) {
        struct lock_record *const record = lock_records;

        lock_records = record->next;
        free(record);
    }
}

const struct fault memory_faults[] = {
    {
        .name = "init-reachable",
        .description = "MPI_Init and MPI_Init_thread leave a reachable block of 24 bytes",
        .needs_valgrind = true,
        .when = {.call = CALL_INIT},
        .inject = keep_block,
    },
    {
        .name = "init-segv",
        .description = "MPI_Init and MPI_Init_thread die with SIGSEGV",
        .when = {.call = CALL_INIT},
        .inject = inject_segv,
    },
    {
        .name = "rget-leak",
        .description = "Each MPI_Rget loses a block of 48 bytes",
        .needs_valgrind = true,
        .when = {.call = CALL_RGET, .even_if_empty = true},
        .inject = lose_block,
    },
    {
        .name = "put-overread",
        .description = "MPI_Put of a predefined type reads one byte past the origin buffer",
        .needs_valgrind = true,
        .when = {.call = CALL_PUT, .origin = LAYOUT_PLAIN},
        .inject = read_past_origin,
    },
    {
        .name = "lock-growth",
        .description = "Each MPI_Win_lock keeps 64 more reachable bytes until MPI_Finalize",
        .when = {.call = CALL_LOCK},
        .inject = keep_lock_record,
        .observe = free_lock_records,
    },
    {0},
};
