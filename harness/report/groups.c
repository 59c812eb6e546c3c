#include "harness/report/groups.h"

#include "harness/drive/plan.h"
#include "harness/memory/triage.h"

#include <stdlib.h>
#include <string.h>

/* Each split costs a walk over all results, so past this many the rest of a kind stay together. */
enum { MOST_SEGMENTS = 10, MOST_SPLITS = 60 };

static bool has_segment(const char *id, const char *segment)
{
    const size_t length = strlen(segment);

    for (const char *found = id; (found = strstr(found, segment)); found++)
        if ((found == id || found[-1] == '/') && (!found[length] || found[length] == '/'))
            return true;
    return false;
}

static unsigned shared_segments(const struct strings *segments, const char *id)
{
    unsigned mask = 0;

    for (size_t i = 0; i < segments->count && i < MOST_SEGMENTS; i++)
        mask |= (unsigned)has_segment(id, segments->items[i]) << i;
    return mask;
}

/* counts[s] becomes the number of ids that have at least the segments in s. */
static void add_supersets(size_t counts[1 << MOST_SEGMENTS])
{
    for (unsigned bit = 1; bit < 1 << MOST_SEGMENTS; bit *= 2)
        for (unsigned set = 0; set < 1 << MOST_SEGMENTS; set++)
            if (!(set & bit))
                counts[set] += counts[set | bit];
}

/* The segments of the first failure's id that best tell the failures from the passes: as many
 * failures as possible have them all, and few passes. */
static unsigned telling_segments(const struct run *run, const struct result_list *failures,
                                 const struct strings *segments)
{
    size_t failed[1 << MOST_SEGMENTS] = {0};
    size_t passed[1 << MOST_SEGMENTS] = {0};
    unsigned best = 0;
    double best_score = 0;

    FOR_EACH (failure, failures)
        failed[shared_segments(segments, (*failure)->id)]++;
    FOR_EACH (result, &run->results)
        if (result->outcome == OUTCOME_PASS && result->transport == failures->items[0]->transport)
            passed[shared_segments(segments, result->id)]++;
    add_supersets(failed);
    add_supersets(passed);
    for (unsigned set = 0; set < 1 << MOST_SEGMENTS; set++) {
        const double share =
            failed[set] ? (double)failed[set] / (double)(failed[set] + passed[set]) : 0;
        const double score = (double)failed[set] * (double)failed[set] * share;
        if (score > best_score) {
            best = set;
            best_score = score;
        }
    }
    return best;
}

/* Wrong values all look alike, so only their ids can tell their causes apart. */
static void split_by_ids(struct groups *groups, const struct run *run, struct result_list failures,
                         size_t *splits)
{
    while (failures.count > 1 && ++*splits < MOST_SPLITS) {
        struct strings segments = split(failures.items[0]->id, "/");
        const unsigned telling = telling_segments(run, &failures, &segments);
        struct group group = {0};
        size_t kept = 0;
        FOR_EACH (failure, &failures) {
            if ((shared_segments(&segments, (*failure)->id) & telling) == telling)
                PUSH(&group.results, *failure);
            else
                failures.items[kept++] = *failure;
        }
        failures.count = kept;
        PUSH(groups, group);
        free(segments.items);
    }
    if (failures.count > 0)
        PUSH(groups, (struct group){.results = failures});
    else
        free(failures.items);
}

static const char *cause_of(const struct result *result)
{
    const struct detail *detail = detail_of(result);

    if (detail->why.entry)
        return format("%s %d %s %s", result->transport, result->verdict, detail->why.entry,
                      or_else(detail->why.note, ""));
    /* Shrinking has told these apart already. */
    if (starts_with(result->id, "c_fuzz/found/"))
        return format("%s %s", result->transport, result->id);
    if (result->verdict == VERDICT_ADVISORY)
        return format("%s advisory %s", result->transport, test_of(result->id));
    const bool is_data = equal(detail->check, "target") || equal(detail->check, "result") ||
                         equal(detail->check, "completion");
    return format("%s %d %s %s %s", result->transport, result->outcome,
                  is_data ? "data" : or_else(detail->check, ""), or_else(detail->signal, ""),
                  or_else(detail->call, ""));
}

static int compare_groups(const void *a, const void *b)
{
    const struct result *x = ((const struct group *)a)->results.items[0];
    const struct result *y = ((const struct group *)b)->results.items[0];
    const size_t x_count = ((const struct group *)a)->results.count;
    const size_t y_count = ((const struct group *)b)->results.count;

    if (x->verdict != y->verdict)
        return (int)y->verdict - (int)x->verdict;
    if (x_count != y_count)
        return x_count < y_count ? 1 : -1;
    return (x > y) - (x < y);
}

struct groups groups_of(const struct run *run)
{
    struct groups kinds = {0};
    struct groups groups = {0};
    struct table places = {0};
    struct table left_out = {0};
    size_t splits = 0;

    FOR_EACH (result, &run->results) {
        if (result->outcome == OUTCOME_NOT_RUN && detail_of(result)->why.entry)
            ++*table_at(&left_out, format("%s %s", result->transport, result->detail->why.entry));
        if (result->verdict == VERDICT_OK || rests_on_findings(result))
            continue;
        size_t *place = table_at(&places, cause_of(result));
        if (!*place) {
            PUSH(&kinds, (struct group){0});
            *place = kinds.count;
        }
        struct group *kind = AT_PLACE(&kinds, *place);
        PUSH(&kind->results, result);
    }
    FOR_EACH (kind, &kinds) {
        const struct result *first = kind->results.items[0];
        const char *entry = detail_of(first)->why.entry;
        if (entry && is_failure(first->outcome))
            kind->not_run = table_get(&left_out, format("%s %s", first->transport, entry));
        if (first->verdict == VERDICT_NEW && first->outcome == OUTCOME_WRONG && !entry)
            split_by_ids(&groups, run, kind->results, &splits);
        else
            PUSH(&groups, *kind);
    }
    SORT(&groups, compare_groups);
    free(kinds.items);
    table_free(&places);
    table_free(&left_out);
    return groups;
}

void groups_free(struct groups *groups)
{
    FOR_EACH (group, groups)
        free(group->results.items);
    free(groups->items);
}

const char *group_extent(const struct group *group)
{
    enum { MOST_TESTS = 4 };
    struct strings segments = split(group->results.items[0]->id, "/");
    struct strings tests = {0};
    struct strings common = {0};
    unsigned mask = ~1U;

    FOR_EACH (result, &group->results) {
        mask &= shared_segments(&segments, (*result)->id);
        add_once(&tests, test_of((*result)->id));
    }
    for (size_t i = 0; i < segments.count && i < MOST_SEGMENTS; i++)
        if (mask >> i & 1)
            add_once(&common, segments.items[i]);
    const size_t more = tests.count > MOST_TESTS ? tests.count - MOST_TESTS + 1 : 0;
    tests.count -= more;
    const char *extent = format("%s%s%sin %s%s", common.count ? "all with " : "",
                                join(&common, ", "), common.count ? ", " : "", join(&tests, ", "),
                                more ? format(" and %zu more tests", more) : "");
    free(segments.items);
    free(tests.items);
    free(common.items);
    return extent;
}

static int compare_finding_groups(const void *a, const void *b)
{
    const struct finding *x = ((const struct finding_group *)a)->first;
    const struct finding *y = ((const struct finding_group *)b)->first;

    return x->verdict != y->verdict ? (int)y->verdict - (int)x->verdict : compare_findings(x, y);
}

struct finding_groups finding_groups_of(const struct findings *findings)
{
    struct finding_groups groups = {0};
    struct table places = {0};

    FOR_EACH (finding, findings) {
        size_t *place = table_at(&places, format("%s %d %s %s", or_else(finding->transport, ""),
                                                 finding->verdict, finding->nature,
                                                 finding_signature(finding)));
        if (!*place) {
            PUSH(&groups, (struct finding_group){.first = finding});
            *place = groups.count;
        }
        struct finding_group *group = AT_PLACE(&groups, *place);
        if (finding->backtrace &&
            (!group->first->backtrace || finding->bytes > group->first->bytes))
            group->first = finding;
        PUSH(&group->ids, finding->id);
    }
    SORT(&groups, compare_finding_groups);
    table_free(&places);
    return groups;
}

bool is_minor_finding(const struct finding *finding)
{
    return is_leak_kind(finding->kind) && finding->verdict != VERDICT_NEW &&
           !equal(finding->nature, "grows");
}

static int compare_totals(const void *a, const void *b)
{
    const struct owner_total *x = a;
    const struct owner_total *y = b;

    if (x->verdict != y->verdict)
        return (int)y->verdict - (int)x->verdict;
    return x->bytes != y->bytes ? (x->bytes < y->bytes ? 1 : -1) : strcmp(x->owner, y->owner);
}

struct owner_totals owner_totals_of(const struct finding_groups *groups)
{
    struct owner_totals totals = {0};
    struct table places = {0};

    FOR_EACH (group, groups) {
        const struct finding *finding = group->first;
        if (!is_minor_finding(finding))
            continue;
        /* MPI_Init and MPI_Init_thread leave the same blocks, which count once. */
        if (finding->at_startup &&
            (*table_at(&places, format("%s %s %s %s", finding->transport, finding->owner,
                                       finding->kind, finding->frames)))++)
            continue;
        size_t *place = table_at(&places, format("%s %d %s", or_else(finding->transport, ""),
                                                 finding->verdict, finding->owner));
        if (!*place) {
            PUSH(&totals, (struct owner_total){finding->transport, finding->owner, finding->verdict,
                                               .largest = finding});
            *place = totals.count;
        }
        struct owner_total *total = AT_PLACE(&totals, *place);
        total->bytes += finding->bytes;
        total->blocks += finding->blocks;
        total->sites++;
        total->largest = finding->bytes > total->largest->bytes ? finding : total->largest;
    }
    SORT(&totals, compare_totals);
    table_free(&places);
    return totals;
}
