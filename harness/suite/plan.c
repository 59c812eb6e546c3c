#include "harness/suite/plan.h"

#include "common/pattern.h"
#include "common/traits.h"
#include "harness/base/home.h"
#include "harness/suite/covering.h"
#include "harness/suite/near_ids.h"
#include "harness/suite/where.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool selects_any(const struct plan *catalog, const char *pattern)
{
    FOR_EACH (each, catalog)
        if (rc_pattern_selects(pattern, each->id))
            return true;
    return false;
}

/* People name a program as the shell completes it: "onesided/c_get". */
static const char *without_folder(const char *pattern)
{
    return or_else(regex_first("^(onesided|init_finalize)/", pattern) ? strchr(pattern, '/') + 1
                                                                      : NULL,
                   pattern);
}

static bool is_folder(const char *pattern)
{
    return regex_first("^(onesided|init_finalize)/?$", pattern) != NULL;
}

static bool selects(const char *pattern, const struct test_case *each)
{
    const char *folder = each->program + strlen(home()->root) + 1;
    const size_t length = strlen(pattern) - ends_with(pattern, "/");

    return (strncmp(folder, pattern, length) == 0 && folder[length] == '/') ||
           rc_pattern_selects(pattern, each->id);
}

static bool is_selected(const struct strings *patterns, const struct test_case *each)
{
    FOR_EACH (pattern, patterns)
        if (selects(*pattern, each))
            return true;
    return false;
}

static void check_pattern(const char *pattern)
{
    if (rc_pattern_problem(pattern))
        die(STATUS_USAGE, "pattern \"%s\": %s", printable(pattern), rc_pattern_problem(pattern));
}

/* At least the cases that the selection may have. `own` holds them unless that is the whole level.
 */
static const struct plan *candidates(const struct selection *selection, bool full, struct plan *own)
{
    struct strings patterns = {0};
    bool narrow = selection->patterns.count > 0 && !selection->where;

    FOR_EACH (given, &selection->patterns) {
        narrow = narrow && !is_folder(*given);
        PUSH(&patterns, is_folder(*given) ? *given : without_folder(*given));
        check_pattern(*LAST(&patterns));
    }
    free(own->items);
    patterns.count = narrow ? patterns.count : 0;
    narrow = narrow || selection->where;
    *own = narrow ? catalog_ask(&(struct selection){full, patterns, selection->where})
                  : (struct plan){0};
    free(patterns.items);
    return narrow ? own : catalog_of_level(full);
}

/* Moves the cases that `covering` picks to the front, in their order, and returns how many. */
static size_t move_picks_to_front(struct plan *plan, struct covering covering)
{
    struct plan rest = {0};
    size_t picks = 0;

    FOR_EACH (each, plan) {
        if (covering_picks(&covering, each) || each->in_depth)
            plan->items[picks++] = *each;
        else
            PUSH(&rest, *each);
    }
    for (size_t i = 0; i < rest.count; i++)
        plan->items[picks + i] = rest.items[i];
    free(rest.items);
    covering_free(&covering);
    return picks;
}

/* A case that starts MPI itself costs a launch, and one that repeats its calls by the thousand
 * costs more, so a test has only its first case of either kind. */
static bool is_expensive(const struct test_case *each)
{
    return each->at_startup || watches_heap(each) ||
           rc_condition_holds("rounds=1000..", each->traits);
}

void plan_keep_smoke(struct plan *plan)
{
    struct covering across_tests = covering_open("");
    struct table expensive = {0};
    size_t kept = 0;

    FOR_EACH (each, plan)
        if (each->in_depth ||
            (!each->advisory &&
             (!is_expensive(each) || (*table_at(&expensive, test_of(each->id)))++ == 0)))
            plan->items[kept++] = *each;
    table_free(&expensive);
    plan->count = kept;
    plan->count = move_picks_to_front(plan, covering_open("call"));
    across_tests.across_tests = true;
    move_picks_to_front(plan, across_tests);
}

struct plan plan_select(const struct selection *selection)
{
    const bool full = selection->full || selection->where;
    struct plan own = {0};
    struct strings at_level = {0};
    struct strings beyond = {0};
    struct plan plan = {0};

    if (selection->where)
        check_where(selection->where);
    const struct plan *catalog = candidates(selection, full, &own);
    FOR_EACH (given, &selection->patterns) {
        const char *pattern = is_folder(*given) ? *given : without_folder(*given);
        struct strings *list =
            is_folder(pattern) || selects_any(catalog, pattern) ? &at_level : &beyond;
        PUSH(list, pattern);
    }
    if (beyond.count > 0 && !full)
        catalog = candidates(selection, true, &own);
    FOR_EACH (pattern, &beyond)
        if (!selects_any(catalog, *pattern) && !selection->where)
            die(STATUS_USAGE, "no case matches \"%s\"%s; \"rmacheck list\" prints the ids",
                printable(*pattern), hint_for_pattern(*pattern));
    FOR_EACH (each, catalog) {
        if (selection->patterns.count > 0 && !is_selected(&beyond, each) &&
            !((full || each->quick) && is_selected(&at_level, each)))
            continue;
        if (selection->where && !rc_condition_holds(selection->where, each->traits))
            continue;
        PUSH(&plan, *each);
        /* A case that is asked for by its id gets both passes. */
        LAST(&plan)->in_depth = selection->full || contains(&at_level, each->id) || !each->quick;
        if (LAST(&plan)->in_depth)
            LAST(&plan)->wants_valgrind = !each->native_only;
    }
    if (plan.count == 0 && selection->where)
        die(STATUS_USAGE, "no case has all of \"%s\"", printable(selection->where));
    free(at_level.items);
    free(beyond.items);
    free(own.items);
    return plan;
}

void plan_fit_ranks(struct plan *plan, uint64_t np, bool np_given)
{
    FOR_EACH (each, plan)
        if (each->ranks <= np || np_given)
            each->ranks = 0;
}

const char *plan_hash(const struct plan *plan)
{
    uint64_t hash = 0;

    FOR_EACH (each, plan)
        hash = hash_text(hash, each->id);
    return format("%016" PRIx64, hash);
}

/* Neighbours share windows, so they are dealt out in runs, though never so long that a shard of a
 * small plan is left without any. */
void plan_keep_shard(struct plan *plan, uint64_t shard, uint64_t shards)
{
    const size_t run = plan->count / shards >= 1024 ? 32 : 1;
    size_t kept = 0;

    for (size_t i = 0; i < plan->count; i++)
        if (i / run % shards == shard - 1)
            plan->items[kept++] = plan->items[i];
    plan->count = kept;
}
