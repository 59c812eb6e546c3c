#include "support/api/growth.h"

#include "support/api/buffer.h"
#include "support/api/lifecycle.h"
#include "support/api/window.h"
#include "support/runtime/check.h"
#include "support/runtime/heap.h"
#include "support/runtime/proc.h"
#include "support/runtime/valgrind.h"

#include <dirent.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

/* Pools and caches grow for hundreds of cycles and then stop, whereas a leak goes on. So growth
 * counts only if it shows in each of this many spans, which are series of cycles that double in
 * length. */
enum { SPANS = 4 };

struct heap {
    size_t in_use;
    size_t mapped;
};

static struct heap heap_now(void)
{
#if defined(HAVE_MALLINFO2)
    const struct mallinfo2 info = mallinfo2();
    return (struct heap){info.uordblks + info.hblkhd, info.arena + info.hblkhd};
#elif defined(HAVE_MALLINFO)
    const struct mallinfo info = mallinfo();
    return (struct heap){(size_t)(unsigned)info.uordblks + (unsigned)info.hblkhd,
                         (size_t)(unsigned)info.arena + (unsigned)info.hblkhd};
#else
    return (struct heap){0};
#endif
}

/* Counted in bytes, because neighbouring mappings merge into one. */
static size_t mapped_outside(struct heap heap)
{
    const size_t pages = (size_t)rc_proc_number("/proc/self/statm", 0);

    return pages ? pages * (size_t)sysconf(_SC_PAGESIZE) - heap.mapped : 0;
}

size_t rc_count_entries(const char *directory)
{
    DIR *listing = opendir(directory);
    size_t count = 0;

    while (listing && readdir(listing))
        count++;
    if (listing)
        closedir(listing);
    return count;
}

enum { HEAP, MAPPINGS, DESCRIPTORS, THREADS, GAUGES };

/* A gauge is one quantity that may grow. A leaked block takes at least 32 bytes, while a healthy
 * heap drifts by up to 16 bytes a cycle, and by more over a short span. So growth above
 * `smallest_leak` is only suspicious, and further spans are run until it stops or reaches
 * `evident`. */
static const struct gauge {
    const char *check;
    const char *unit;
    double smallest_leak; /* in a cycle */
    size_t evident;       /* in a span */
} gauges[GAUGES] = {
    [HEAP] = {"growth", "bytes", 16, 1 << 15},
    [MAPPINGS] = {"mappings", "mapped bytes", 256, 1 << 17},
    [DESCRIPTORS] = {"descriptors", "file descriptors", 0.03, 6},
    [THREADS] = {"threads", "threads", 0.03, 6},
};

/* To report its statistics, the allocator walks all its free blocks, which takes longer than a span
 * of epochs. So it is asked once for all gauges. */
static void read_gauges(size_t values[GAUGES])
{
    const struct heap heap = heap_now();

    values[HEAP] = heap.in_use;
    values[MAPPINGS] = mapped_outside(heap);
    values[DESCRIPTORS] = rc_count_entries("/proc/self/fd");
    values[THREADS] = rc_count_entries("/proc/self/task");
}

/* Of each gauge: its least growth in a cycle over the spans so far, and its growth in the last. */
struct trend {
    double slowest[GAUGES];
    size_t grown[GAUGES];
};

const char *rc_needs_heap_statistics(const struct rc_case *c)
{
    enum { TRIAL_BYTES = 1 << 16 };
    static bool reports;

    (void)c;
    if (reports || RUNNING_ON_VALGRIND)
        return NULL;
    const size_t before = heap_now().in_use;
    void *volatile trial = malloc(TRIAL_BYTES);
    reports = heap_now().in_use >= before + TRIAL_BYTES / 2;
    free(trial);
    return reports ? NULL : "the allocator does not report its heap";
}

__attribute__((noinline)) void rc_growth_span(int cycles, void (*cycle)(void *context),
                                              void *context)
{
    for (int i = 0; i < cycles; i++)
        cycle(context);
}

/* The harness runs a case that grew again under Valgrind, to learn who allocated the blocks. The
 * first leak check here prints no block and only sets the baseline, so that the second prints just
 * what the span has added. */
static void show_growth_to_valgrind(int cycles, void (*cycle)(void *context), void *context)
{
    VALGRIND_DO_QUICK_LEAK_CHECK;
    rc_growth_span(cycles, cycle, context);
    VALGRIND_PRINTF("rmacheck: growth over %d cycles\n", cycles);
    VALGRIND_DO_ADDED_LEAK_CHECK;
    VALGRIND_PRINTF("rmacheck: growth ends\n");
}

static void measure_span(struct trend *trend, MPI_Comm comm, int cycles,
                         void (*cycle)(void *context), void *context)
{
    size_t before[GAUGES];
    size_t after[GAUGES];

    read_gauges(before);
    rc_growth_span(cycles, cycle, context);
    RC_MPI(MPI_Barrier(comm));
    read_gauges(after);
    for (size_t i = 0; i < GAUGES; i++) {
        trend->grown[i] = after[i] > before[i] ? after[i] - before[i] : 0;
        const double rate = (double)trend->grown[i] / cycles;
        trend->slowest[i] = rate < trend->slowest[i] ? rate : trend->slowest[i];
    }
}

static bool is_open(const struct trend *trend, size_t gauge, int spans)
{
    return trend->slowest[gauge] >= gauges[gauge].smallest_leak &&
           (spans < SPANS || trend->grown[gauge] < gauges[gauge].evident);
}

static bool is_undecided(const struct trend *trend, int spans)
{
    for (size_t i = 0; i < GAUGES; i++)
        if (is_open(trend, i, spans))
            return true;
    return false;
}

static void check_trend(const struct trend *trend, int cycles)
{
    if (trend->slowest[HEAP] >= gauges[HEAP].smallest_leak) {
        rc_record("growth\t%zu", (size_t)trend->slowest[HEAP]);
        rc_fail("leak", "growth",
                "the heap grows by %zu bytes a cycle, and still does after %d cycles",
                (size_t)trend->slowest[HEAP], cycles);
    }
    for (size_t i = HEAP + 1; i < GAUGES; i++)
        RC_CHECK(gauges[i].check, trend->slowest[i] < gauges[i].smallest_leak,
                 "the process gains %.4g %s a cycle, and still does after %d cycles",
                 trend->slowest[i], gauges[i].unit, cycles);
}

void rc_check_level_heap(const struct rc_case *c, int first_span, void (*cycle)(void *context),
                         void *context)
{
    int cycles = rc_rounds(first_span, 4 * first_span);
    struct trend trend = {0};

    /* Guard bytes would count as growth. */
    rc_heap_guards_stop();
    /* UCX caches a registration for each address that it sees, and may allocate that record where
     * our last buffer was freed. Each cycle's buffer would then be at a new address and add a
     * registration, which looks like a leak. So the cycles reuse their buffers. */
    rc_buffers_reuse(true);
    for (int i = 0; i < cycles; i++)
        cycle(context);
    if (RUNNING_ON_VALGRIND)
        show_growth_to_valgrind(cycles, cycle, context);
    else
        for (size_t i = 0; i < GAUGES; i++)
            trend.slowest[i] = (double)SIZE_MAX;
    for (int span = 0; rc_on_any_rank(c->comm, is_undecided(&trend, span)); span++) {
        measure_span(&trend, c->comm, cycles, cycle, context);
        cycles *= 2;
    }
    rc_buffers_reuse(false);
    check_trend(&trend, cycles);
}
