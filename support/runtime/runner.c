#include "support/runtime/runner.h"

#include "support/runtime/check.h"
#include "support/runtime/valgrind.h"

enum { NULL_PAGE_BYTES = 4096 };

jmp_buf *rc_case_exit;
int rc_world_rank = -1;
const char *rc_skip_reason;
bool rc_full_level;
bool rc_watching_heap;

/* The full level repeats more in order to find races. Those hardly show under Valgrind, so there it
 * keeps to the quick number. */
int rc_rounds(int quick, int full)
{
    return rc_full_level && !RUNNING_ON_VALGRIND ? full : quick;
}

struct rc_case rc_case_begin(const struct rc_entry *entry, size_t number)
{
    static char id[RC_MAX_ID];
    struct rc_case c = rc_entry_case(entry);

    rc_entry_id(entry, id);
    c.id = id;
    c.seed = 0xcbf29ce484222325U; /* FNV-1a */
    for (const char *p = id; *p; p++)
        c.seed = (c.seed ^ (unsigned char)*p) * 0x100000001b3U;
    rc_skip_reason = NULL;
    rc_tally_reset();
    rc_tally_cite(entry->claim->section);
    /* A library over UCX can leave address 0 marked as usable. Valgrind then crashes on a null path
     * in a system call, where it would have reported it. */
    (void)VALGRIND_MAKE_MEM_NOACCESS(NULL, NULL_PAGE_BYTES);
    rc_record("begin\t%zu", number);
    rc_watchdog_case(id);
    return c;
}

void rc_skip_after_all(const char *reason)
{
    rc_skip_reason = reason;
}

void rc_skip_by_chance(const char *reason)
{
    rc_record("by_chance");
    rc_skip_after_all(reason);
}

void rc_started(int rank, int size)
{
    rc_world_rank = rank;
    rc_record("rank\t%d\t%d", rank, size);
    rc_watchdog_install();
}

void rc_case_leave(void)
{
    if (rc_case_exit) {
        rc_record("left");
        longjmp(*rc_case_exit, 1);
    }
    rc_tap("Bail out! %s", rc_tally().message);
    rc_abandon();
}
