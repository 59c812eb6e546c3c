#include "harness/job/growth.h"

#include "harness/job/memory.h"
#include "harness/memory/triage.h"

#include <stdlib.h>

/* A case's first run may only fill a pool. So it runs three times, and a call site counts as
 * growing if both later runs leave blocks from it too. */
enum { REPETITIONS = 3, ALL_BUT_THE_FIRST = (1 << REPETITIONS) - 2 };

static bool is_unclassified(const struct finding *finding)
{
    return is_leak_kind(finding->kind) && finding->growth_class == GROWTH_UNKNOWN &&
           finding->phase == PHASE_CASE && finding->id;
}

/* Repeating every case that left blocks would take too long. For each call site that allocated
 * some, this picks two cases: the last one to leave any, by which time pools are full, and the one
 * that left most. */
static struct cases choose_cases(const struct batch *batch, const struct findings *findings,
                                 size_t repetitions)
{
    struct table positions = {0};
    struct table last = {0};
    struct table largest = {0};
    struct cases chosen = {0};
    bool *wanted = allocate(batch->cases.count + 1, sizeof *wanted);

    for (size_t i = 0; findings->count > 0 && i < batch->cases.count; i++)
        *table_at(&positions, batch->cases.items[i]->id) = i + 1;
    FOR_EACH (finding, findings) {
        if (!is_unclassified(finding))
            continue;
        size_t *position = table_at(&last, finding_site(finding));
        size_t *most = table_at(&largest, finding_site(finding));
        if (table_get(&positions, finding->id) > *position)
            *position = table_get(&positions, finding->id);
        if (!*most || finding->blocks > AT_POSITION(findings, *most)->blocks)
            *most = (size_t)(finding - findings->items) + 1;
    }
    FOR_EACH (finding, findings) {
        if (!is_unclassified(finding))
            continue;
        wanted[table_get(&last, finding_site(finding))] = true;
        wanted[table_get(&positions,
                         AT_POSITION(findings, table_get(&largest, finding_site(finding)))->id)] =
            true;
    }
    for (size_t i = 0; i < batch->cases.count * repetitions; i++)
        if (wanted[i / repetitions + 1])
            PUSH(&chosen, batch->cases.items[i / repetitions]);
    table_free(&positions);
    table_free(&last);
    table_free(&largest);
    free(wanted);
    return chosen;
}

static bool is_among(const struct findings *findings, const struct finding *finding)
{
    FOR_EACH (other, findings)
        if (equal(other->kind, finding->kind) && equal(finding_site(other), finding_site(finding)))
            return true;
    return false;
}

/* The launch has each case several times, so an id would not tell the repetitions apart. Findings
 * are therefore labelled with their case's index in the launch. */
static const char *read_repetitions(const struct batch *repeat, struct findings *findings,
                                    struct table *growing)
{
    struct strings labels = {0};
    struct triage triage = {.ids = &labels, .mpi = repeat->job->stack.mpi};
    struct table seen = {0};
    struct text key = {0};

    for (size_t i = 0; i < repeat->cases.count; i++)
        PUSH(&labels, format("%zu", i));
    const char *problem = triage_read_launch(&triage, repeat->launch.directory, repeat->launch.np);
    FOR_EACH (finding, &triage.findings) {
        const size_t position = finding->id ? strtoul(finding->id, NULL, 10) : 0;
        if (finding->id && !is_leak_kind(finding->kind) && !is_among(findings, finding)) {
            finding->id = repeat->cases.items[position]->id;
            PUSH(findings, *finding);
        }
        if (!is_unclassified(finding))
            continue;
        size_t *repetitions = table_at(
            &seen, text_set(&key, "%zu %s", position / REPETITIONS, finding_site(finding)));
        *repetitions |= 1U << position % REPETITIONS;
        if ((*repetitions & ALL_BUT_THE_FIRST) == ALL_BUT_THE_FIRST)
            *table_at(growing, finding_site(finding)) = 1;
    }
    text_clear(&key);
    table_free(&seen);
    triage_free(&triage);
    free(labels.items);
    return problem;
}

static const char *try_repeating(const struct batch *batch, struct findings *findings)
{
    struct batch repeat = {batch->job, choose_cases(batch, findings, REPETITIONS),
                           .pass = PASS_VALGRIND};
    struct table growing = {0};

    if (repeat.cases.count == 0)
        return NULL;
    batch_run(&repeat);
    batch_record(&repeat, batch_observed(&repeat), true);
    const char *problem = read_repetitions(&repeat, findings, &growing);
    if (repeat.fate != BATCH_CLEAN)
        problem = format("the launch that repeats its leaks did not end well: %s",
                         launch_ending(&repeat.launch));
    FOR_EACH (finding, findings)
        if (is_unclassified(finding) && !problem)
            finding->growth_class =
                table_get(&growing, finding_site(finding)) ? GROWTH_GROWS : GROWTH_ONE_TIME;
    if (!problem)
        memory_compress_long_logs(&repeat);
    batch_free(&repeat);
    table_free(&growing);
    return problem;
}

static bool is_growth_case(const struct case_file *file)
{
    return file && watches_heap(&file->each);
}

/* A case that measures heap growth has repeated its calls already, and is the most expensive kind
 * to run again. So its own measurement decides: a call site that left blocks during the measured
 * cycles grows, and the case's other blocks were allocated only once. A sanitizer has no
 * leak check of those cycles alone. */
static void classify_by_growth_cases(const struct job *job, struct findings *findings)
{
    struct table growing = {0};

    FOR_EACH (finding, findings)
        if (finding->cycles)
            *table_at(&growing, finding_site(finding)) = 1;
    FOR_EACH (finding, findings) {
        if (!is_unclassified(finding))
            continue;
        if (table_get(&growing, finding_site(finding)))
            finding->growth_class = GROWTH_GROWS;
        else if (!job->stack.sanitizer && is_growth_case(run_case(job->run, finding->id)))
            finding->growth_class = GROWTH_ONE_TIME;
    }
    table_free(&growing);
}

/* The findings that a native launch can classify. It sees only whether a case's whole heap grows,
 * so neither their case nor their call site may have lost a block. */
static struct findings only_reachable(const struct findings *findings)
{
    struct table losing = {0};
    struct findings reachable = {0};

    FOR_EACH (finding, findings) {
        if (finding->id && is_leak_kind(finding->kind) && !equal(finding->kind, "reachable")) {
            *table_at(&losing, finding->id) = 1;
            *table_at(&losing, finding_site(finding)) = 1;
        }
    }
    FOR_EACH (finding, findings)
        if (is_unclassified(finding) && !table_get(&losing, finding->id) &&
            !table_get(&losing, finding_site(finding)))
            PUSH(&reachable, *finding);
    table_free(&losing);
    return reachable;
}

/* Returns the ids of the cases whose heap was not seen to stay level. */
static struct table watch_heap(struct job *job, struct cases cases)
{
    struct batch watch = {job, cases, .pass = PASS_NATIVE, .watches_heap = true};
    struct table not_level = {0};

    FOR_EACH (each, &cases)
        *table_at(&not_level, (*each)->id) = 1;
    if (cases.count == 0)
        return not_level;
    batch_run(&watch);
    for (size_t i = 0; i < watch.reached; i++) {
        const struct case_log *log = &watch.launch.stream.cases[i];
        *table_at(&not_level, cases.items[i]->id) =
            log->failures.count || log->skip || log->trouble;
    }
    batch_free(&watch);
    return not_level;
}

/* Blocks that are still reachable nearly always belong to a cache, which may take thousands of
 * calls to fill. Only a native launch can repeat a case that often. It records nothing: a call site
 * whose case does not pass there is repeated under Valgrind after all. */
static void classify_by_watching_heap(const struct batch *batch, struct findings *findings)
{
    enum { LEVEL = 1, NOT_LEVEL = 2 };
    struct findings reachable = only_reachable(findings);
    struct table not_level = watch_heap(batch->job, choose_cases(batch, &reachable, 1));
    struct table sites = {0};

    FOR_EACH (finding, &reachable)
        *table_at(&sites, finding_site(finding)) |=
            table_get(&not_level, finding->id) ? NOT_LEVEL : LEVEL;
    FOR_EACH (finding, findings)
        if (is_unclassified(finding) && table_get(&sites, finding_site(finding)) == LEVEL)
            finding->growth_class = GROWTH_ONE_TIME;
    table_free(&sites);
    table_free(&not_level);
    free(reachable.items);
}

const char *find_growth_classes(const struct batch *batch, struct findings *findings)
{
    classify_by_growth_cases(batch->job, findings);
    classify_by_watching_heap(batch, findings);

    const char *problem = try_repeating(batch, findings);

    for (int attempt = 1; problem && attempt < LEAK_CHECK_ATTEMPTS && job_goes_on(batch->job);
         attempt++)
        problem = try_repeating(batch, findings);
    return problem;
}
