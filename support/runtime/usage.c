#include "support/runtime/usage.h"

#include "common/pattern.h"
#include "support/runtime/record.h"
#include "support/runtime/sanitizer.h"
#include "support/runtime/valgrind.h"

#include <stdatomic.h>

enum { CALLS, WINDOWS, ATTACHMENTS, UNCOUNTED, KINDS, REMEMBERED = 251 };

static atomic_ulong counts[KINDS];

static int kind_of(const char *call)
{
    static const char *const patterns[] = {
        [CALLS] = ("MPI_{Put,Get,Accumulate,Get_accumulate,Rput,Rget,Raccumulate,Rget_accumulate,"
                   "Fetch_and_op,Compare_and_swap}{,_c}(*"),
        [WINDOWS] = "MPI_Win_{create,create_dynamic,allocate,allocate_shared}{,_c}(*",
        [ATTACHMENTS] = "MPI_Win_attach(*"};
    int kind = CALLS;

    while (kind < UNCOUNTED && !rc_pattern_matches(patterns[kind], call))
        kind++;
    return kind;
}

void rc_usage_count(const char *call)
{
    /* Comparing names at every MPI call would be slow. `call` is always a string literal, so the
     * answer is cached by its address. */
    static _Thread_local struct {
        const char *call;
        int kind;
    } seen[REMEMBERED];
    const size_t place = (size_t)call % REMEMBERED;

    if (!RUNNING_ON_VALGRIND && !rc_sanitizer())
        return;
    if (seen[place].call != call) {
        seen[place].call = call;
        seen[place].kind = kind_of(call);
    }
    counts[seen[place].kind]++;
}

void rc_usage_record(void)
{
    if (RUNNING_ON_VALGRIND || rc_sanitizer())
        rc_record("made\t%lu\t%lu\t%lu", atomic_exchange(&counts[CALLS], 0),
                  atomic_exchange(&counts[WINDOWS], 0), atomic_exchange(&counts[ATTACHMENTS], 0));
}
