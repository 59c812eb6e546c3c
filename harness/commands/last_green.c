#include "harness/commands/last_green.h"

#include "harness/base/files.h"
#include "harness/store/directory.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

static const char *short_hash(const char *text)
{
    return format("%08" PRIx64, hash_text(0, text) & UINT32_MAX);
}

/* A known bug may show only on three ranks, or with some setting. So a run is held only against one
 * under the same conditions. The library's version and path are not among them. */
static const char *conditions_of(const struct campaign *campaign, const struct options *options)
{
    const struct stack *stack = &campaign->jobs.items->stack;

    return format("%s\n%s\n%d\n%" PRIu64 "\n%s\n%s\n%d", campaign->site.library.mpi,
                  stack->transport, campaign->site.np, stack->nodes,
                  shell_join(&options->site.settings.mca), shell_join(&options->site.settings.env),
                  options->no_expected);
}

/* Runs that choose other cases or passes have baselines of their own, so that a short run never
 * replaces a longer one. */
static const char *extent_of(const struct options *options)
{
    return format("%s\n%s\n%s\n%s\n%s\n%d %d %d", options->level, shell_join(&options->operands),
                  or_else(options->where, ""), shell_join(&options->bugs),
                  shell_join(&options->variants), options->site.no_valgrind, options->no_sampling,
                  options->among_all);
}

static const char *results_in(const char *directory)
{
    return path_join(directory, report_file_names[REPORT_RESULTS]);
}

struct last_green last_green_find(const char *folder, const char *name,
                                  const struct campaign *campaign, const struct options *options)
{
    if (options->baseline || campaign->jobs.count == 0)
        return (struct last_green){0};
    const char *stem =
        path_join(folder, format("%s-%s", name, short_hash(conditions_of(campaign, options))));
    /* Until a run has a baseline of its own, that of a plain "make check" stands in, or else that
     * of a plain "make check TRANSPORTS=NAME". */
    const struct options extents[] = {
        *options, {.level = "quick", .among_all = true}, {.level = "quick"}};
    struct last_green green = {0};

    for (size_t i = 0; i < COUNT(extents) && !green.baseline; i++) {
        const char *directory = format("%s-%s", stem, short_hash(extent_of(&extents[i])));
        if (path_exists(results_in(directory)))
            green.baseline = directory;
        /* The status of a shard does not answer for the other shards in its results. */
        if (i == 0 && !options->shard)
            green.own = directory;
    }
    return green;
}

void last_green_keep(const struct last_green *green, const char *directory)
{
    FILE *results = fopen(results_in(directory), "re");
    char buffer[BUFSIZ];

    if (!results)
        die(STATUS_UNTRUSTED, "cannot read %s: %s", results_in(directory), strerror(errno));
    make_directories(green->own);
    struct replacement copy = replacement_begin(results_in(green->own));
    for (size_t count; (count = fread(buffer, 1, sizeof buffer, results)) > 0;)
        fwrite(buffer, 1, count, copy.file);
    if (ferror(results))
        die(STATUS_UNTRUSTED, "cannot read %s", results_in(directory));
    fclose(results);
    replacement_commit(&copy);
}
