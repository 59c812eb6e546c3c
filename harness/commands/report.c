#include "harness/commands/commands.h"

#include "harness/base/files.h"
#include "harness/commands/run_folder.h"
#include "harness/commands/stored.h"
#include "harness/report/reports.h"
#include "harness/store/load.h"

#include <string.h>

struct runs {
    VECTOR_OF(struct run);
};

/* A run at the quick level takes 7 MB, and a year has many. So only their outlines are kept, and
 * each is loaded again when its turn comes. */
static struct run outline_of(const char *path)
{
    struct run run = run_folder_results(path);
    struct run outline = {
        .directory = path, .started = run.started, .shard = run.shard, .shards = run.shards};

    FOR_EACH (stack, &run.stacks)
        PUSH(&outline.stacks, *stack);
    run_free(&run);
    return outline;
}

static struct run load_run(size_t index, const void *context)
{
    const struct runs *outlines = context;

    return run_folder_results(outlines->items[index].directory);
}

/* Runs that started in the same second stay in the order given. */
static void sort_oldest_first(struct runs *runs)
{
    for (size_t i = 1; i < runs->count; i++) {
        const struct run run = runs->items[i];
        size_t index = i;
        for (; index > 0 &&
               strcmp(or_else(runs->items[index - 1].started, ""), or_else(run.started, "")) > 0;
             index--)
            runs->items[index] = runs->items[index - 1];
        runs->items[index] = run;
    }
}

static bool are_shards(const struct runs *runs)
{
    FOR_EACH (run, runs)
        if (!run->shard || run->shards < 2)
            return false;
    return runs->count > 1;
}

static struct run merged_shards(struct runs *runs, const char *out)
{
    if (!out)
        die(STATUS_USAGE,
            "these are shards of one run; name a directory for the merged run with --out DIR");
    for (size_t i = 0; i < runs->count; i++)
        runs->items[i] = load_run(i, runs);
    return run_merge_shards(runs->items, runs->count);
}

static void write_history(const struct run *newest, const struct runs *outlines,
                          const char *directory)
{
    struct replacement page = replacement_begin(path_join(directory, "report.html"));

    html_write_series(
        newest, &(struct series){outlines->items, outlines->count, load_run, outlines}, page.file);
    replacement_commit(&page);
}

static void write_suppressions(const struct run *run, const char *path)
{
    struct replacement replacement = replacement_begin(path);
    const size_t count = suppressions_write(&run->findings, replacement.file);

    replacement_commit(&replacement);
    printf("%zu suppression%s: %s\n", count, plural(count), path);
}

enum status command_report(struct options *options)
{
    struct runs runs = {0};

    FOR_EACH (path, &options->operands)
        PUSH(&runs,
             options->operands.count > 1 ? outline_of(*path) : (struct run){.directory = *path});
    if (runs.count == 0)
        die(STATUS_USAGE, "report needs a run directory");
    sort_oldest_first(&runs);

    const bool merges = are_shards(&runs);
    const struct run run =
        merges ? merged_shards(&runs, options->out) : load_run(runs.count - 1, &runs);
    const struct run *newest = &run;
    const char *directory = or_else(options->out, newest->directory);
    if (run_is_joined(newest))
        run_folder_write_page(newest, directory);
    else
        stored_write_reports(newest, options->out);
    if (runs.count > 1 && !merges)
        write_history(newest, &runs, directory);
    if (run_is_joined(newest))
        overview_write(newest, stdout);
    else
        summary_write(newest, stdout);
    printf("results: %s\n", path_join(directory, "report.html"));
    if (options->suppressions)
        write_suppressions(newest, options->suppressions);
    /* A shard's exit status covers only its own cases. So only this command can tell a script that
     * a shard is missing or unfinished. */
    return newest->shards > 1 && !newest->complete ? STATUS_UNTRUSTED : STATUS_OK;
}
