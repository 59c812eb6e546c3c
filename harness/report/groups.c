#include "harness/report/groups.h"

#include "harness/judge/causes.h"

#include <stdlib.h>
#include <string.h>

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
    struct groups groups = {0};
    struct table indexes = {0};
    struct table left_out = {0};

    FOR_EACH (result, &run->results) {
        if (result->outcome == OUTCOME_NOT_RUN && diagnosis_of(result)->why.entry)
            ++*table_at(&left_out,
                        format("%s %s", result->transport, result->diagnosis->why.entry));
        if (result->verdict == VERDICT_OK || rests_on_findings(result))
            continue;
        size_t *index = table_at(&indexes, cause_key(result));
        if (!*index) {
            PUSH(&groups, (struct group){0});
            *index = groups.count;
        }
        struct group *group = AT_POSITION(&groups, *index);
        PUSH(&group->results, result);
    }
    FOR_EACH (group, &groups) {
        const struct result *first = group->results.items[0];
        const char *entry = diagnosis_of(first)->why.entry;
        if (entry && rc_is_failure(first->outcome))
            group->not_run = table_get(&left_out, format("%s %s", first->transport, entry));
    }
    SORT(&groups, compare_groups);
    table_free(&indexes);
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
    const char *cause = diagnosis_of(group->results.items[0])->cause;
    struct strings tests = {0};

    FOR_EACH (result, &group->results) {
        add_once(&tests, test_of((*result)->id));
        if (!equal(diagnosis_of(*result)->cause, cause))
            cause = NULL;
    }
    const size_t more = tests.count > MOST_TESTS ? tests.count - MOST_TESTS + 1 : 0;
    tests.count -= more;
    const char *extent =
        format("%sin %s%s", cause ? format("all with %s, ", cause) : "", join(&tests, ", "),
               more ? format(" and %zu more tests", more) : "");
    free(tests.items);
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
    struct table indexes = {0};

    FOR_EACH (finding, findings) {
        size_t *index =
            table_at(&indexes, format("%s %s %d %s", or_else(finding->transport, ""),
                                      verdict_label(finding->verdict, &finding->why),
                                      finding->growth_class, finding_signature(finding)));
        if (!*index) {
            PUSH(&groups, (struct finding_group){.first = finding});
            *index = groups.count;
        }
        struct finding_group *group = AT_POSITION(&groups, *index);
        if (finding->backtrace &&
            (!group->first->backtrace || finding->bytes > group->first->bytes))
            group->first = finding;
        PUSH(&group->ids, finding->id);
    }
    SORT(&groups, compare_finding_groups);
    table_free(&indexes);
    return groups;
}

void finding_groups_free(struct finding_groups *groups)
{
    FOR_EACH (group, groups)
        free(group->ids.items);
    free(groups->items);
}

/* Objects and handles that were not freed have no size, so a sum of bytes would not tell of them.
 */
bool is_minor_finding(const struct finding *finding)
{
    return is_leak_kind(finding->kind) && finding->verdict != VERDICT_NEW && !finding->why.old &&
           finding->growth_class != GROWTH_GROWS && finding->bytes > 0;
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
    struct table indexes = {0};

    FOR_EACH (group, groups) {
        const struct finding *finding = group->first;
        if (!is_minor_finding(finding) || is_unfreed_note(finding))
            continue;
        /* MPI_Init and MPI_Init_thread leave the same blocks, which count once. */
        if (finding->at_startup &&
            (*table_at(&indexes, format("%s %s %s %s", finding->transport, finding->owner,
                                        finding->kind, finding->frames)))++)
            continue;
        size_t *index = table_at(&indexes, format("%s %d %s", or_else(finding->transport, ""),
                                                  finding->verdict, finding->owner));
        if (!*index) {
            PUSH(&totals, (struct owner_total){finding->transport, finding->owner, finding->verdict,
                                               .largest = finding});
            *index = totals.count;
        }
        struct owner_total *total = AT_POSITION(&totals, *index);
        total->bytes += finding->bytes;
        total->blocks += finding->blocks;
        total->sites++;
        total->largest = finding->bytes > total->largest->bytes ? finding : total->largest;
    }
    SORT(&totals, compare_totals);
    table_free(&indexes);
    return totals;
}

const char *finding_cause(const struct finding *finding)
{
    return format("%s %s %s", finding->transport, finding->owner,
                  is_leak_kind(finding->kind) && !finding->message
                      ? growth_class_names[finding->growth_class]
                      : format("%s %s", finding->kind, or_else(finding->call, finding->frames)));
}

size_t count_new_causes(const struct run *run, const char *transport)
{
    struct table causes = {0};

    FOR_EACH (result, &run->results)
        if (result->verdict == VERDICT_NEW && !rests_on_findings(result) &&
            (!transport || equal(result->transport, transport)))
            table_at(&causes, cause_key(result));
    FOR_EACH (finding, &run->findings)
        if (finding->verdict == VERDICT_NEW && (!transport || equal(finding->transport, transport)))
            table_at(&causes, finding_cause(finding));
    FOR_EACH (stack, &run->stacks)
        if (stack_is_lost(stack) && (!transport || equal(stack->transport, transport)))
            table_at(&causes, stack->transport);
    const size_t count = causes.count;
    table_free(&causes);
    return count;
}
