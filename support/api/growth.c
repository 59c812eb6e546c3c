#include "support/api/growth.h"

#include "support/api/buffer.h"
#include "support/api/window.h"
#include "support/runtime/allocator.h"
#include "support/runtime/check.h"
#include "support/runtime/heap_guards.h"
#include "support/runtime/leak_screen.h"
#include "support/runtime/proc.h"
#include "support/runtime/valgrind.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

enum { HEAP, MAPPINGS, DESCRIPTORS, THREADS, GAUGES };

/* A gauge is one quantity that may grow. */
static const struct gauge {
    const char *check;
    const char *unit;
    double smallest_leak; /* in a cycle; less comes from blocks that are in flight */
    int64_t largest_pool; /* to go on beyond this would only exhaust the process */
} gauges[GAUGES] = {
    [HEAP] = {"growth", "bytes", 6, 1 << 26},
    [MAPPINGS] = {"mappings", "mapped bytes", 256, 1 << 28},
    [DESCRIPTORS] = {"descriptors", "file descriptors", 0.03, 256},
    [THREADS] = {"threads", "threads", 0.03, 256},
};

struct reading {
    int64_t values[GAUGES];
};

struct trend {
    MPI_Comm comm;
    void (*cycle)(void *context);
    void *context;
    int cycles; /* made so far */
    struct reading first;
    struct reading last;
    double slowest[GAUGES]; /* the least growth in a cycle that any span had */
};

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

/* Mappings are counted in bytes, because neighbouring ones merge. A heap that grows takes mappings
 * with it, which are not to be blamed a second time; twice its size allows for any allocator. */
static struct reading read_gauges(void)
{
    const int64_t heap = rc_heap_bytes_in_use();
    const int64_t mapped = (int64_t)rc_proc_number("/proc/self/statm", 0) * sysconf(_SC_PAGESIZE);

    return (struct reading){{
        [HEAP] = heap,
        [MAPPINGS] = mapped - 2 * heap,
        [DESCRIPTORS] = (int64_t)rc_count_entries("/proc/self/fd"),
        [THREADS] = (int64_t)rc_count_entries("/proc/self/task"),
    }};
}

const char *rc_needs_heap_statistics(const struct rc_case *c)
{
    const int64_t before = rc_heap_bytes_in_use();
    void *volatile trial = malloc(1 << 16);
    const bool counted = rc_heap_bytes_in_use() != before;

    (void)c;
    free(trial);
    return counted || RUNNING_ON_VALGRIND ? NULL : "a static link does not let it count the heap";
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

static void run_cycles(struct trend *trend, int cycles)
{
    rc_growth_span(cycles, trend->cycle, trend->context);
    RC_MPI(MPI_Barrier(trend->comm));
    trend->cycles += cycles;
    trend->last = read_gauges();
}

static bool grows(const struct trend *trend, size_t gauge)
{
    return trend->slowest[gauge] >= gauges[gauge].smallest_leak;
}

static bool exceeds_any_pool(const struct trend *trend, size_t gauge)
{
    return grows(trend, gauge) &&
           trend->last.values[gauge] - trend->first.values[gauge] >= gauges[gauge].largest_pool;
}

static bool holds_anywhere(const struct trend *trend,
                           bool (*holds)(const struct trend *trend, size_t gauge))
{
    bool here = false;

    for (size_t i = 0; i < GAUGES; i++)
        here = here || holds(trend, i);
    return rc_on_any_rank(trend->comm, here);
}

/* Whether the rest of a span of this length could still show that a gauge has stopped growing. */
static bool span_is_undecided(const struct trend *trend, const struct reading *start, int length)
{
    bool here = false;

    for (size_t i = 0; i < GAUGES; i++)
        here = here || (grows(trend, i) && (double)(trend->last.values[i] - start->values[i]) <
                                               gauges[i].smallest_leak * length);
    return rc_on_any_rank(trend->comm, here);
}

/* A span is as long as all the cycles before it, so that even a table that doubles when it is full
 * grows in each. It is run in steps, and ends early once the rest of it could change nothing. */
static void measure_span(struct trend *trend, int step, bool is_last)
{
    const struct reading start = trend->last;
    const int length = trend->cycles;

    do
        run_cycles(trend, step);
    while (trend->cycles < 2 * length && !holds_anywhere(trend, exceeds_any_pool) &&
           (!is_last || span_is_undecided(trend, &start, length)));
    for (size_t i = 0; i < GAUGES; i++) {
        const double rate =
            (double)(trend->last.values[i] - start.values[i]) / (trend->cycles - length);

        if (rate < trend->slowest[i])
            trend->slowest[i] = rate;
    }
}

static void check_gauges(const struct trend *trend,
                         bool (*leaks)(const struct trend *trend, size_t gauge))
{
    if (leaks(trend, HEAP)) {
        rc_record("growth\t%zu", (size_t)trend->slowest[HEAP]);
        rc_fail("leak", "growth",
                "the heap grows by %zu bytes a cycle, and still does after %d cycles",
                (size_t)trend->slowest[HEAP], trend->cycles);
    }
    for (size_t i = HEAP + 1; i < GAUGES; i++)
        RC_CHECK(gauges[i].check, !leaks(trend, i),
                 "the process gains %.4g %s a cycle, and still does after %d cycles",
                 trend->slowest[i], gauges[i].unit, trend->cycles);
}

static void measure(struct trend *trend, struct rc_cycles cycles)
{
    bool is_last = false;

    trend->first = trend->last;
    for (size_t i = 0; i < GAUGES; i++)
        trend->slowest[i] = (double)INT64_MAX;
    while (!is_last && holds_anywhere(trend, grows) && !holds_anywhere(trend, exceeds_any_pool)) {
        is_last = trend->cycles >= cycles.to_fill_caches;
        measure_span(trend, cycles.first_span, is_last);
    }
}

void rc_check_level_heap(const struct rc_case *c, struct rc_cycles cycles,
                         void (*cycle)(void *context), void *context)
{
    struct trend trend = {c->comm, cycle, context, .cycles = 0};

    /* Guard bytes and the screen's tables would count as growth. */
    rc_heap_guards_stop();
    rc_leak_screen_stop();
    /* UCX caches a registration for each address that it sees, and may allocate that record where
     * our last buffer was freed. Each cycle's buffer would then be at a new address and add a
     * registration, which looks like a leak. So the cycles reuse their buffers. */
    rc_buffers_reuse(true);
    cycles.first_span = rc_rounds(cycles.first_span, 4 * cycles.first_span);
    for (; trend.cycles < cycles.first_span; trend.cycles++)
        cycle(context);
    run_cycles(&trend, 0);
    if (RUNNING_ON_VALGRIND)
        show_growth_to_valgrind(cycles.first_span, cycle, context);
    else
        measure(&trend, cycles);
    rc_buffers_reuse(false);
    /* If one gauge has ended the measurement early, the others may yet have levelled off. */
    check_gauges(&trend, holds_anywhere(&trend, exceeds_any_pool) ? exceeds_any_pool : grows);
}

/* A leak grows in every cycle. So can the pages of a heap that is still settling, but only for a
 * few. */
void rc_check_level_process(void (*cycle)(void *context), void *context)
{
    enum { WARM_UP = 2, MEASURED = 10, MEASURED_BY_VALGRIND = 3 };
    struct trend trend = {MPI_COMM_NULL, cycle, context, .cycles = WARM_UP + MEASURED};

    for (int i = 0; i < WARM_UP; i++)
        cycle(context);
    if (RUNNING_ON_VALGRIND)
        show_growth_to_valgrind(MEASURED_BY_VALGRIND, cycle, context);
    for (int round = 0; round < MEASURED && !RUNNING_ON_VALGRIND; round++) {
        const struct reading start = read_gauges();

        rc_growth_span(1, cycle, context);
        trend.last = read_gauges();
        for (size_t i = 0; i < GAUGES; i++) {
            const double growth = (double)(trend.last.values[i] - start.values[i]);
            if (round == 0 || growth < trend.slowest[i])
                trend.slowest[i] = growth;
        }
    }
    check_gauges(&trend, grows);
}
