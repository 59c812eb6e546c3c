#include "harness/store/load.h"

#include "harness/base/files.h"
#include "harness/store/journal.h"
#include "harness/store/old_formats.h"
#include "harness/store/results.h"

#include <inttypes.h>
#include <stdlib.h>

static void note_mismatch(struct run *run, struct stack *stack, uint64_t shard,
                          const char *difference)
{
    run->complete = false;
    stack->problem = format(
        "the shards did not all run with the same library and settings: in shard %" PRIu64 ", %s",
        shard, difference);
}

static void merge_stacks(struct run *run, const struct run *shard)
{
    FOR_EACH (merged, &run->stacks)
        if (!run_stack(shard, merged->transport))
            note_mismatch(run, merged, shard->shard, "it was not among the transports");
    FOR_EACH (stack, &shard->stacks) {
        struct stack *merged = run_stack(run, stack->transport);
        if (!merged) {
            PUSH(&run->stacks, *stack);
            note_mismatch(run, LAST(&run->stacks), shard->shard, "it was an extra transport");
            continue;
        }
        if (stack_difference(stack, merged))
            note_mismatch(run, merged, shard->shard, stack_difference(stack, merged));
        merged->problem = or_else(merged->problem, stack->problem);
        merged->planned += stack->planned;
        merged->valgrind_checked += stack->valgrind_checked;
        merged->finished = merged->finished && stack->finished;
    }
}

/* Only a failure at exit can be in several shards. The worst verdict is kept. */
static void move_results(struct run *run, struct run *shard)
{
    FOR_EACH (result, &shard->results) {
        const struct result *earlier = run_result(run, result->transport, result->id);
        if (earlier && earlier->verdict >= result->verdict)
            continue;
        run_put_result(run, result);
        result->diagnosis = NULL;
    }
}

static void absorb(struct run *run, struct run *shard)
{
    run->complete = run->complete && shard->complete;
    if (shard->seconds > run->seconds)
        run->seconds = shard->seconds;
    if (shard->format > run->format)
        run->format = shard->format;
    merge_stacks(run, shard);
    FOR_EACH (file, &shard->cases)
        run_add_case(run, &file->each);
    FOR_EACH (observation, &shard->observations) {
        run_observe(run, observation);
        observation->details = NULL;
    }
    FOR_EACH (finding, &shard->findings)
        PUSH(&run->findings, *finding);
    move_results(run, shard);
    run_free(shard);
}

struct run run_merge_shards(struct run *shards, size_t count)
{
    struct run run = shards[0];

    for (const struct run *shard = shards; shard < shards + count; shard++) {
        if (shard->shards != run.shards || !equal(shard->plan, run.plan))
            die(STATUS_USAGE, "%s: shards of different runs cannot be merged", shard->directory);
        for (const struct run *earlier = shards; earlier < shard; earlier++)
            if (earlier->shard == shard->shard)
                die(STATUS_USAGE, "%s: the same shard is given twice", shard->directory);
    }
    run.complete = run.complete && count >= run.shards;
    run.shard = count == 1 ? run.shard : 0;
    for (size_t i = 1; i < count; i++)
        absorb(&run, &shards[i]);
    return run;
}

bool is_run_directory(const char *path)
{
    struct strings journals = journal_paths(path);

    free(journals.items);
    return journals.count > 0 || path_exists(path_join(path, "results.json"));
}

struct strings runs_in_folder(const char *path)
{
    struct strings entries =
        is_run_directory(path) ? (struct strings){0} : list_directory(path, "");
    size_t kept = 0;

    FOR_EACH (entry, &entries)
        if (is_run_directory(*entry))
            entries.items[kept++] = *entry;
    entries.count = kept;
    return entries;
}

static _Noreturn void refuse_directory(const char *directory)
{
    const struct strings runs = runs_in_folder(directory);

    if (runs.count > 0)
        die(STATUS_USAGE, "%s is not a run directory, but holds some; name one of: %s", directory,
            join(&runs, " "));
    die(STATUS_USAGE, "%s: no results.json and no journal; this is not a run directory", directory);
}

static struct run from_journals(const char *directory)
{
    struct strings paths = journal_paths(directory);
    struct run *shards = allocate(paths.count, sizeof *shards);
    size_t count = 0;

    FOR_EACH (path, &paths) {
        shards[count] = (struct run){.directory = directory};
        journal_read(&shards[count], *path);
        /* A shard that is just starting has no header yet. */
        count += shards[count].plan != NULL;
    }
    if (count == 0)
        refuse_directory(directory);
    const struct run run = run_merge_shards(shards, count);
    free(shards);
    free(paths.items);
    return run;
}

static const char *results_path(const char *path)
{
    return is_directory(path) ? path_join(path, "results.json") : path;
}

struct run run_load_observations(const char *path)
{
    struct strings journals = journal_paths(path);

    free(journals.items);
    if (journals.count > 0 || (is_directory(path) && !path_exists(results_path(path))))
        return from_journals(path);
    struct run run = results_read(results_path(path));
    FOR_EACH (result, &run.results)
        observe_result(&run, result);
    complete_old_findings(&run.findings);
    return run;
}

struct run run_load_results(const char *path)
{
    if (!is_directory(path) || path_exists(results_path(path)))
        return results_read(results_path(path));
    struct run run = from_journals(path);
    if (run.format > 1)
        run_drop_results(&run);
    return run;
}
