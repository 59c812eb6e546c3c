#include "support/growth.h"

#include "support/check.h"
#include "support/heap.h"
#include "support/valgrind.h"
#include "support/window.h"

#include <malloc.h>
#include <stdlib.h>

/* Pools and caches fill for hundreds of cycles and then stop. A leak outlasts all the spans. The
 * allocator's smallest block takes 32 bytes, and the heap drifts by up to half of that a cycle.
 * Over a short span it drifts by more, so a slow leak gets further spans until it is evident. */
enum { SPANS = 4, SMALLEST_LEAK = 16, EVIDENT_BYTES = 1 << 15 };

static size_t heap_in_use(void)
{
#if defined(HAVE_MALLINFO2)
    const struct mallinfo2 info = mallinfo2();
    return info.uordblks + info.hblkhd;
#elif defined(HAVE_MALLINFO)
    const struct mallinfo info = mallinfo();
    return (size_t)(unsigned)info.uordblks + (unsigned)info.hblkhd;
#else
    return 0;
#endif
}

const char *rc_needs_heap_statistics(const struct rc_case *c)
{
    enum { TRIAL_BYTES = 1 << 16 };

    (void)c;
    if (RUNNING_ON_VALGRIND)
        return NULL;
    const size_t before = heap_in_use();
    void *volatile trial = malloc(TRIAL_BYTES);
    const size_t after = heap_in_use();
    free(trial);
    return after >= before + TRIAL_BYTES / 2 ? NULL : "the allocator does not report its heap";
}

__attribute__((noinline)) void rc_growth_span(int cycles, void (*cycle)(void *context),
                                              void *context)
{
    for (int i = 0; i < cycles; i++)
        cycle(context);
}

/* The harness comes back under Valgrind to a case that grew, to learn whose blocks they are. */
static void show_growth_to_valgrind(int cycles, void (*cycle)(void *context), void *context)
{
    rc_growth_span(cycles, cycle, context);
    VALGRIND_PRINTF("rmacheck: growth over %d cycles\n", cycles);
    VALGRIND_DO_LEAK_CHECK;
    VALGRIND_PRINTF("rmacheck: growth ends\n");
}

void rc_check_level_heap(const struct rc_case *c, int first_span, void (*cycle)(void *context),
                         void *context)
{
    int cycles = rc_rounds(first_span, 4 * first_span);
    size_t slowest = SIZE_MAX;
    size_t grown = 0;

    /* Guard bytes would count as growth. */
    rc_heap_guards_stop();
    for (int i = 0; i < cycles; i++)
        cycle(context);
    if (RUNNING_ON_VALGRIND) {
        show_growth_to_valgrind(cycles, cycle, context);
        slowest = 0;
    }
    for (int span = 0;; span++) {
        const bool evident = span >= SPANS && grown >= EVIDENT_BYTES;
        if (!rc_on_any_rank(c->comm, slowest >= SMALLEST_LEAK && !evident))
            break;
        const size_t before = heap_in_use();
        rc_growth_span(cycles, cycle, context);
        RC_MPI(MPI_Barrier(c->comm));
        const size_t after = heap_in_use();
        grown = after > before ? after - before : 0;
        const size_t rate = grown / (size_t)cycles;
        slowest = rate < slowest ? rate : slowest;
        cycles *= 2;
    }
    if (slowest >= SMALLEST_LEAK) {
        rc_record("growth\t%zu", slowest);
        rc_fail("leak", "growth",
                "the heap grows by %zu bytes a cycle, and still does after %d cycles", slowest,
                cycles);
    }
    RC_CHECK("growth", slowest < SMALLEST_LEAK, "the heap grows");
}
