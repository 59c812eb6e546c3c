/* Memory that is given back, and comes again at the same address with other pages behind it, is new
 * memory. A library that caches registrations or mappings must not reach the old pages. */
#include "support/test.h"

#include <sys/mman.h>
#include <unistd.h>

struct parameters {
    const struct way *way;
};

enum { ROUNDS = 3 };

static void *map(void *address, size_t bytes, int flags)
{
    void *memory =
        mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);

    if (memory == MAP_FAILED)
        rc_die("cannot map %zu bytes", bytes);
    return memory;
}

static void *map_anywhere(size_t bytes)
{
    return map(NULL, bytes, 0);
}

static void *grow_heap(size_t bytes)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t padding = -(uintptr_t)sbrk(0) % page;
    char *start = sbrk((intptr_t)(padding + bytes));

    if ((intptr_t)start == -1)
        rc_die("cannot grow the heap by %zu bytes", bytes);
    return start + padding;
}

static void *unmap_and_map(void *memory, size_t bytes)
{
    munmap(memory, bytes);
    return map(memory, bytes, 0);
}

static void *map_over(void *memory, size_t bytes)
{
    return map(memory, bytes, MAP_FIXED);
}

static void *discard(void *memory, size_t bytes)
{
    madvise(memory, bytes, MADV_DONTNEED);
    return memory;
}

/* This is what free and malloc do at the top of the heap. If malloc has meanwhile taken memory
 * above ours, the heap cannot shrink, and the pages are dropped as malloc_trim drops them. */
static void *shrink_and_grow_heap(void *memory, size_t bytes)
{
    if (sbrk(0) != (char *)memory + bytes)
        return discard(memory, bytes);
    sbrk(-(intptr_t)bytes);
    return grow_heap(bytes);
}

/* The heap's pages stay, or a library that has missed their recycling would fail a later case. */
static const struct way {
    const char *name;
    void *(*obtain)(size_t bytes);
    void *(*recycle)(void *memory, size_t bytes);
    int (*release)(void *memory, size_t bytes);
} ways[] = {{"munmap", map_anywhere, unmap_and_map, munmap},
            {"map_over", map_anywhere, map_over, munmap},
            {"madvise", map_anywhere, discard, munmap},
            {"sbrk", grow_heap, shrink_and_grow_heap, NULL}};

static const struct rc_amount sizes[] = {{"page", 1024}, {"large", 1 << 16}};

/* The pages hold the origin, the result and the window's memory, in that order. */
enum { ORIGIN, RESULT, TARGET, PARTS };

static int32_t first_value(int round, int rank, int part)
{
    return (int32_t)((uint32_t)rc_mix((uint64_t)round << 32 | (uint64_t)rank, (uint64_t)part) / 4);
}

static void check_part(const char *check, const int32_t *found, size_t count, int32_t first)
{
    size_t i = 0;

    while (i + 1 < count && found[i] == first + (int32_t)i)
        i++;
    RC_CHECK(check, found[i] == first + (int32_t)i,
             "element %zu of %zu should be %" PRId32 ", found %" PRId32, i, count,
             first + (int32_t)i, found[i]);
}

static void run_round(const struct rc_case *c, MPI_Win win, int32_t *memory, int round)
{
    const size_t count = c->amount->count;
    const int next = (c->rank + 1) % c->size;
    const int previous = (c->rank + c->size - 1) % c->size;
    struct rc_operation operation = {{memory + ORIGIN * count, (MPI_Count)count, MPI_INT32_T},
                                     {memory + RESULT * count, (MPI_Count)count, MPI_INT32_T},
                                     {NULL, (MPI_Count)count, MPI_INT32_T},
                                     .rank = next,
                                     .op = MPI_REPLACE,
                                     .win = win};
    MPI_Aint own = 0;

    if (c->flavour == &rc_flavours[RC_DYNAMIC])
        RC_MPI(MPI_Get_address(memory + TARGET * count, &own));
    RC_MPI(MPI_Sendrecv(&own, 1, MPI_AINT, previous, 0, &operation.displacement, 1, MPI_AINT, next,
                        0, c->comm, MPI_STATUS_IGNORE));
    for (int part = 0; part < PARTS; part++) {
        const int32_t first = first_value(round, c->rank, part);
        for (size_t i = 0; i < count; i++)
            memory[(size_t)part * count + i] = first + (int32_t)i;
    }
    RC_MPI(MPI_Win_fence(MPI_MODE_NOPRECEDE, win));
    rc_call_and_wait(c->call, &operation);
    RC_MPI(MPI_Win_fence(MPI_MODE_NOSUCCEED, win));
    if (c->call->fetches)
        check_part("result", memory + RESULT * count, count, first_value(round, next, TARGET));
    if (c->call->effect != RC_READS)
        check_part("target", memory + TARGET * count, count, first_value(round, previous, ORIGIN));
}

/* A dynamic window lasts through all rounds; the other is made anew for each. */
static void new_pages_are_used(const struct rc_case *c)
{
    const bool dynamic = c->flavour == &rc_flavours[RC_DYNAMIC];
    const size_t bytes = c->amount->count * sizeof(int32_t);
    const struct way *way = RC_PARAM(c, way);
    /* Whole pages, since madvise would discard whatever else lies on the last one. */
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t length = (PARTS * bytes + page - 1) / page * page;
    int32_t *memory = way->obtain(length);
    MPI_Win win;

    if (dynamic)
        rc_require_window(c->comm, RC_MPI_TRY(MPI_Win_create_dynamic(MPI_INFO_NULL, c->comm, &win)),
                          &win);
    for (int round = 0; round < ROUNDS; round++) {
        int32_t *base = memory + TARGET * c->amount->count;
        if (dynamic)
            RC_MPI(MPI_Win_attach(win, base, (MPI_Aint)bytes));
        else
            rc_require_window(
                c->comm,
                RC_MPI_TRY(MPI_Win_create(base, (MPI_Aint)bytes, 1, MPI_INFO_NULL, c->comm, &win)),
                &win);
        run_round(c, win, memory, round);
        if (dynamic)
            RC_MPI(MPI_Win_detach(win, base));
        else
            RC_MPI(MPI_Win_free(&win));
        memory = way->recycle(memory, length);
    }
    if (dynamic)
        RC_MPI(MPI_Win_free(&win));
    if (way->release)
        way->release(memory, length);
}

static bool takes_own_memory(const struct rc_case *c)
{
    return c->flavour != &rc_flavours[RC_ALLOCATE];
}

RC_TEST(c_recycled_memory,
        {
            .section = "12.2",
            .run = new_pages_are_used,
            .traits = "op=replace",
            .fixed.sync = &rc_syncs[RC_FENCE],
            .axes = {RC_AXIS_SLICE("flavour", flavour, rc_flavours, RC_SHARED),
                     RC_PARAM_AXIS("recycled", way, ways), RC_AXIS("size", amount, sizes),
                     RC_AXIS_SLICE("call", call, rc_calls, RC_RPUT)},
            .applies = takes_own_memory,
            .quick = {"flavour size call:2"},
            .native_only = true,
        });
