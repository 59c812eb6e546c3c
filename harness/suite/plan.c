#include "harness/suite/plan.h"

#include "common/pattern.h"
#include "common/traits.h"
#include "harness/base/home.h"
#include "harness/suite/covering.h"
#include "harness/suite/where.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct test_case finalize_case(const char *runner)
{
    return (struct test_case){format("finalize/%s", runner),
                              format("test=finalize runner=%s", runner), .runner = runner};
}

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

/* What Valgrind adds to the native pass is stray accesses and leaks, which follow from the kind of
 * call and one more trait, such as a layout, a size or a type. Cases that need more than two ranks
 * may not get to Valgrind, so they stand for no other. */
void plan_thin_for_valgrind(struct plan *plan, bool full)
{
    const char *anchors = full ? "call flavour sync" : "effect";
    struct covering coverings[] = {covering_open(anchors), covering_open(anchors)};

    FOR_EACH (each, plan)
        if (each->wants_valgrind && !each->at_startup)
            each->wants_valgrind = covering_picks(&coverings[each->ranks > 2], each);
    for (size_t i = 0; i < COUNT(coverings); i++)
        covering_free(&coverings[i]);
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
            die(STATUS_USAGE, "no case matches \"%s\"; \"rmacheck list\" prints the ids",
                printable(*pattern));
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

/* Under Valgrind, one more launch of more ranks would cost as much as all other cases together. */
void plan_fit_ranks(struct plan *plan, uint64_t np, bool np_given)
{
    FOR_EACH (each, plan) {
        if (each->ranks <= np || np_given)
            each->ranks = 0;
        else
            each->wants_valgrind = each->wants_valgrind && each->in_depth;
    }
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
