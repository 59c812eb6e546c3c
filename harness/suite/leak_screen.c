#include "harness/suite/leak_screen.h"

#include "harness/judge/hints.h"

#include <inttypes.h>
#include <string.h>

/* What it costs to add a case to the Valgrind pass, cheapest first. */
enum cost { GOES_ANYWAY, ORDINARY, SLOW, MAY_FAIL, NEEDS_OWN_LAUNCH, COST_COUNT };

static enum cost cost_of(const struct job *job, const struct test_case *each,
                         const struct observation *seen)
{
    if (each->wants_valgrind && seen->outcome == OUTCOME_PASS)
        return GOES_ANYWAY;
    if (each->ranks)
        return NEEDS_OWN_LAUNCH;
    if (seen->outcome != OUTCOME_PASS || hint_expected_fatal(&job->rules, each, PASS_VALGRIND))
        return MAY_FAIL;
    return each->native_only ? SLOW : ORDINARY;
}

/* A library may allocate everything through one function of its own, so blocks of another size may
 * be another leak. And a known leak is new if it spreads to cases that its entry does not cover.
 * Either is reason enough to add an ordinary case. Any other case must have a new call site. */
static bool has_new_origin(struct table *seen, const char *origins, uint64_t entries,
                           enum cost cost)
{
    struct text key = {0};
    bool any = false;

    for (const char *word = origins; *word; word += strspn(word, " ")) {
        const int length = (int)strcspn(word, " ");
        const bool new_site =
            (*table_at(seen, text_set(&key, "%.*s", (int)strcspn(word, ": "), word)))++ == 0;
        const bool new_in_detail =
            (*table_at(seen, text_set(&key, "%.*s %" PRIx64, length, word, entries)))++ == 0;

        any = any || new_site || (new_in_detail && cost == ORDINARY);
        word += length;
    }
    text_clear(&key);
    return any;
}

struct table leak_screen_choose(const struct job *job)
{
    struct table origins_seen = {0};
    struct table chosen = {0};

    for (enum cost cost = GOES_ANYWAY; cost < COST_COUNT; cost++)
        FOR_EACH (each, job->plan)
            FOR_EACH_OBSERVATION (seen, job->run, run_case(job->run, each->id),
                                  job->stack.transport)
                if (left_blocks(seen) && cost_of(job, each, seen) == cost &&
                    (has_new_origin(&origins_seen, seen->origins,
                                    hint_leak_entries(&job->rules, each), cost) ||
                     cost == GOES_ANYWAY))
                    *table_at(&chosen, each->id) = 1;
    table_free(&origins_seen);
    return chosen;
}
