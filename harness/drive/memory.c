#include "harness/drive/memory.h"

#include "harness/memory/triage.h"

#include <stdlib.h>

/* The first run fills pools; a block that the last one adds too is growth. */
enum { REPETITIONS = 3, MOST_SUSPECTS = 300 };

static bool is_suspect(const struct finding *finding)
{
    return finding->id && is_leak_kind(finding->kind) && equal(finding->nature, "unknown");
}

/* A block changes kind when its neighbours do, so the kind is left out. */
static const char *site_of(const struct finding *finding)
{
    return format("%s\t%s\t%s", finding->owner, finding->frames, or_else(finding->call, ""));
}

static const struct planned_case *case_of(const struct batch *batch, const struct table *places,
                                          const char *id)
{
    const size_t place = id ? table_get(places, id) : 0;
    return place ? batch->cases.items[place - 1] : NULL;
}

static void read_repetitions(const struct batch *repeat, struct table *growing)
{
    struct strings labels = {0};
    struct triage triage = {.ids = &labels, .mpi = repeat->job->stack.mpi};
    struct table seen = {0};

    for (size_t i = 0; i < repeat->cases.count; i++)
        PUSH(&labels, format("%zu %s", i % REPETITIONS, repeat->cases.items[i]->id));
    const char *problem = triage_read_launch(&triage, repeat->launch.directory, repeat->launch.np);
    if (problem)
        job_give_up(repeat->job, problem);
    FOR_EACH (finding, &triage.findings) {
        if (!is_suspect(finding))
            continue;
        size_t *repetitions = table_at(&seen, format("%s\t%s", site_of(finding), finding->id + 2));
        *repetitions |= 1U << (finding->id[0] - '0');
        if (*repetitions >> 1 == (1U << (REPETITIONS - 1)) - 1)
            *table_at(growing, site_of(finding)) = 1;
    }
    table_free(&seen);
    triage_free(&triage);
    free(labels.items);
}

/* One log cannot tell a leak in a case from a pool that the case happened to fill first, so the
 * last case to show each kind of block is run several times more. */
static void find_natures(const struct batch *batch, const struct table *places,
                         struct findings *findings)
{
    struct batch repeat = {batch->job, .valgrind = true};
    struct table last_case = {0};
    struct table chosen = {0};
    struct table growing = {0};

    FOR_EACH (finding, findings)
        if (is_suspect(finding) &&
            table_get(places, finding->id) > table_get(&last_case, site_of(finding)))
            *table_at(&last_case, site_of(finding)) = table_get(places, finding->id);
    FOR_EACH (finding, findings) {
        const bool is_last = is_suspect(finding) && table_get(places, finding->id) ==
                                                        table_get(&last_case, site_of(finding));
        for (; is_last && chosen.count < MOST_SUSPECTS &&
               table_get(&chosen, finding->id) < REPETITIONS;
             ++*table_at(&chosen, finding->id))
            PUSH(&repeat.cases, case_of(batch, places, finding->id));
    }
    if (repeat.cases.count > 0) {
        batch_launch(&repeat, NULL);
        if (repeat.fate == BATCH_CLEAN)
            read_repetitions(&repeat, &growing);
        FOR_EACH (finding, findings)
            if (is_suspect(finding) && repeat.fate == BATCH_CLEAN && chosen.count < MOST_SUSPECTS)
                finding->nature = table_get(&growing, site_of(finding)) ? "grows" : "one-time";
        batch_free(&repeat);
    }
    free(repeat.cases.items);
    table_free(&last_case);
    table_free(&chosen);
    table_free(&growing);
}

/* Returns whether the finding belongs to this batch at all. */
static bool attribute(const struct batch *batch, struct finding *finding)
{
    struct job *job = batch->job;
    const bool is_leak = is_leak_kind(finding->kind);

    /* A growth case's span has many blocks from a leak, and a few from whatever was in flight. */
    if (finding->cycles && finding->blocks < finding->cycles / 4 &&
        finding->bytes / finding->cycles < 4)
        return false;
    if (batch->fate != BATCH_CLEAN && is_leak)
        return false;
    if (batch->launch.starts_mpi_itself) {
        finding->id = batch->cases.items[0]->id;
        finding->at_startup = true;
        finding->nature = is_leak ? "one-time" : finding->nature;
        *table_at(&job->startup, site_of(finding)) = 1;
        return true;
    }
    if (finding->id)
        return batch->fate != BATCH_CASE_BROKE_IT ||
               finding->id == batch->cases.items[batch->reached]->id;
    /* What start-up and shut-down do is judged once, in the cases that do nothing else. */
    if (table_get(&job->startup, site_of(finding)) ||
        (equal(finding->nature, "one-time") && is_leak) || equal(finding->phase, "init") ||
        equal(finding->phase, "load"))
        return false;
    finding->id = format("finalize/%s", batch->cases.items[0]->runner);
    /* Other threads allocate outside any case, and only their number tells growth from start-up. */
    if (is_leak && finding->blocks < 16 + batch->cases.count / 16)
        finding->nature = "one-time";
    return true;
}

/* Which case first fills a pool is chance, so such blocks are kept as one finding. */
static void merge_one_time(struct findings *findings)
{
    struct table places = {0};
    size_t kept = 0;

    FOR_EACH (finding, findings) {
        const bool merges = !finding->at_startup && equal(finding->nature, "one-time");
        size_t *place = merges ? table_at(&places, finding_signature(finding)) : NULL;
        if (place && *place) {
            findings->items[*place - 1].bytes += finding->bytes;
            findings->items[*place - 1].blocks += finding->blocks;
            continue;
        }
        findings->items[kept++] = *finding;
        if (place)
            *place = kept;
    }
    findings->count = kept;
    table_free(&places);
}

static void complete(const struct batch *batch, const struct table *places,
                     struct findings *findings)
{
    struct table shown = {0};

    SORT(findings, compare_findings);
    judge_findings(&batch->job->judge, findings->items, findings->count);
    FOR_EACH (finding, findings) {
        const struct planned_case *each = case_of(batch, places, finding->id);
        finding->transport = batch->job->stack.transport;
        finding->again = each ? job_case_command(batch->job, each, true) : NULL;
        /* One stack speaks for the thousand cases that may share it. */
        if ((*table_at(&shown, format("%s %d", finding_signature(finding), finding->verdict)))++)
            finding->backtrace = finding->suppression = NULL;
    }
    table_free(&shown);
}

struct findings memory_findings(const struct batch *batch)
{
    struct strings ids = {0};
    struct table places = {0};
    struct triage triage = {.ids = &ids, .mpi = batch->job->stack.mpi};
    struct findings findings = {0};

    FOR_EACH (each, &batch->cases) {
        PUSH(&ids, (*each)->id);
        *table_at(&places, (*each)->id) = ids.count;
    }
    const char *problem = triage_read_launch(&triage, batch->launch.directory, batch->launch.np);
    if (problem && batch->fate == BATCH_CLEAN)
        job_give_up(batch->job, problem);
    FOR_EACH (finding, &triage.findings)
        if (attribute(batch, finding))
            PUSH(&findings, *finding);
    if (!batch->job->stopped)
        find_natures(batch, &places, &findings);
    merge_one_time(&findings);
    complete(batch, &places, &findings);
    triage_free(&triage);
    table_free(&places);
    free(ids.items);
    return findings;
}

bool memory_outranks(const struct finding *finding, const struct finding *other)
{
    if (!finding->at_startup && equal(finding->nature, "one-time"))
        return false;
    return !other || finding->verdict > other->verdict;
}

void memory_apply(struct result *result, const struct finding *worst)
{
    if (!worst || result->outcome != OUTCOME_PASS)
        return;
    result->outcome = is_leak_kind(worst->kind) ? OUTCOME_LEAK : OUTCOME_MEMORY;
    result->verdict = worst->verdict;
    *detail_for(result) = (struct detail){
        .message = format("%s: %s", finding_owner(worst), finding_headline(worst)),
        .again = worst->again,
        .why = worst->why,
    };
}
