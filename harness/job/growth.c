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
        memory_drop_long_logs(&repeat);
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
 * cycles grows, and the case's other blocks were allocated only once. */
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
        else if (is_growth_case(run_case(job->run, finding->id)))
            finding->growth_class = GROWTH_ONE_TIME;
    }
    table_free(&growing);
}

/* Blocks that are still reachable nearly always belong to a cache. A native launch that repeats the
 * cases and watches the heap can show that at a tenth of the cost of Valgrind. It records nothing:
 * if a case does not pass there, it is repeated under Valgrind after all. */
static bool heap_stays_level(const struct batch *batch, const struct findings *findings)
{
    FOR_EACH (finding, findings)
        if (is_unclassified(finding) && !equal(finding->kind, "reachable"))
            return false;
    struct batch watch = {batch->job, choose_cases(batch, findings, 1), .pass = PASS_NATIVE,
                          .watches_heap = true};
    if (watch.cases.count == 0)
        return true;
    const size_t chosen = watch.cases.count;
    batch_run(&watch);
    bool level = watch.fate == BATCH_CLEAN && watch.reached == chosen;
    for (size_t i = 0; i < watch.cases.count; i++) {
        const struct case_log *log = &watch.launch.stream.cases[i];
        level = level && log->failures.count == 0 && !log->skip && !log->trouble;
    }
    batch_free(&watch);
    return level;
}

const char *find_growth_classes(const struct batch *batch, struct findings *findings)
{
    classify_by_growth_cases(batch->job, findings);
    /* Watching the heap runs a case dozens of times, which takes too long at the full level. */
    if (batch->job->options.level != LEVEL_FULL && heap_stays_level(batch, findings))
        FOR_EACH (finding, findings)
            if (is_unclassified(finding))
                finding->growth_class = GROWTH_ONE_TIME;

    const char *problem = try_repeating(batch, findings);

    for (int attempt = 1; problem && attempt < LEAK_CHECK_ATTEMPTS && job_goes_on(batch->job);
         attempt++)
        problem = try_repeating(batch, findings);
    return problem;
}
