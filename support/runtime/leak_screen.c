#include "support/runtime/leak_screen.h"

#include "support/runtime/number_map.h"
#include "support/runtime/record.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

/* A *holding* is the blocks of one origin in one case. Its key has three fields: the case's number
 * from 1, the call site, and the size. */
enum { FIELD_BITS = 24, FIELD_MASK = (1 << FIELD_BITS) - 1 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic uint64_t current_case; /* from 1; 0 between cases */
static atomic_bool ever_started;

static struct rc_number_map holding_of_block;
static struct rc_number_map blocks_of_holding;
/* The holdings that have begun (1) or ended (-1) since the last report. */
static struct rc_number_map changes;

void rc_leak_screen_start(size_t number)
{
    current_case = rc_under_harness() ? number + 1 : 0;
    ever_started = rc_under_harness();
}

void rc_leak_screen_stop(void)
{
    current_case = 0;
}

/* A library is loaded at another address in each process, but always at the start of a page. So a
 * call site is known by its offset in the page, and by the end of the call instruction, which holds
 * the distance to malloc. */
static uint64_t call_site_of(const void *return_address)
{
    enum { SMALLEST_PAGE = 4096 };
    uint32_t instruction;

    memcpy(&instruction, (const char *)return_address - sizeof instruction, sizeof instruction);
    const uint64_t both =
        (uint64_t)instruction * SMALLEST_PAGE + (uintptr_t)return_address % SMALLEST_PAGE;
    return both * UINT64_C(0x9e3779b97f4a7c15) >> (64 - FIELD_BITS);
}

static void note_change(uint64_t holding, int change)
{
    if ((*rc_number_map_at(&changes, holding) += (uint64_t)change) == 0)
        rc_number_map_remove(&changes, holding);
}

void rc_leak_screen_add(const void *start, size_t bytes, const void *caller)
{
    const uint64_t number = current_case;

    if (number == 0)
        return;
    const uint64_t holding =
        (number << FIELD_BITS | call_site_of(caller)) << FIELD_BITS | (bytes & FIELD_MASK);
    pthread_mutex_lock(&lock);
    *rc_number_map_at(&holding_of_block, (uintptr_t)start) = holding;
    if ((*rc_number_map_at(&blocks_of_holding, holding))++ == 0)
        note_change(holding, 1);
    pthread_mutex_unlock(&lock);
}

void rc_leak_screen_remove(const void *start)
{
    if (!ever_started)
        return;
    pthread_mutex_lock(&lock);
    const uint64_t holding = rc_number_map_remove(&holding_of_block, (uintptr_t)start);
    if (holding && --*rc_number_map_at(&blocks_of_holding, holding) == 0) {
        rc_number_map_remove(&blocks_of_holding, holding);
        note_change(holding, -1);
    }
    pthread_mutex_unlock(&lock);
}

void rc_leak_screen_report(void)
{
    pthread_mutex_lock(&lock);
    struct rc_number_map news = changes;
    changes = (struct rc_number_map){0};
    pthread_mutex_unlock(&lock);

    for (size_t i = 0; i < news.capacity; i++) {
        const uint64_t holding = news.slots[i].key;

        if (holding)
            rc_record("%s\t%" PRIu64 "\t%" PRIx64 ":%" PRIu64,
                      news.slots[i].value == 1 ? "holds" : "freed", (holding >> 2 * FIELD_BITS) - 1,
                      holding >> FIELD_BITS & FIELD_MASK, holding & FIELD_MASK);
    }
    rc_number_map_clear(&news);
}
