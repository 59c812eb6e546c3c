#include "harness/commands/commands.h"

#include "harness/base/files.h"
#include "harness/commands/stored.h"
#include "harness/report/reports.h"
#include "harness/store/load.h"

#include <string.h>

struct runs {
    VECTOR_OF(struct run);
};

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

    if (options->operands.count == 0)
        die(STATUS_USAGE, "report needs a run directory");
    FOR_EACH (path, &options->operands)
        PUSH(&runs, stored_results(*path));
    sort_oldest_first(&runs);
    if (are_shards(&runs)) {
        if (!options->out)
            die(STATUS_USAGE,
                "these are shards of one run; name a directory for the merged run with --out DIR");
        runs.items[0] = run_merge_shards(runs.items, runs.count);
        runs.count = 1;
    }

    const struct run *newest = LAST(&runs);
    const char *directory = stored_write_reports(newest, options->out);
    if (runs.count > 1) {
        struct replacement page = replacement_begin(path_join(directory, "report.html"));
        html_write(runs.items, runs.count, page.file);
        replacement_commit(&page);
    }
    summary_write(newest, stdout);
    printf("results: %s\n", path_join(directory, "report.html"));
    if (options->suppressions)
        write_suppressions(newest, options->suppressions);
    /* A shard's exit status covers only its own cases. So only this command can tell a script that
     * a shard is missing or unfinished. */
    return newest->shards > 1 && !newest->complete ? STATUS_UNTRUSTED : STATUS_OK;
}
