#include "harness/base/files.h"
#include "harness/commands/commands.h"
#include "harness/commands/testing.h"
#include "harness/exec/feed.h"
#include "harness/exec/user_program.h"

#include <string.h>

static bool file_contains(const char *path, const char *needle)
{
    enum { BLOCK = 1 << 16, OVERLAP = 64 };
    static char block[OVERLAP + BLOCK];
    FILE *file = fopen(path, "re");
    bool found = false;

    memset(block, 0, OVERLAP);
    for (size_t count; file && !found && (count = fread(block + OVERLAP, 1, BLOCK, file)) > 0;) {
        found = memmem(block, OVERLAP + count, needle, strlen(needle)) != NULL;
        memmove(block, block + count, OVERLAP);
    }
    if (file)
        fclose(file);
    return found;
}

/* The suite's own programs are judged case by case, so their --case arguments become patterns. */
static struct strings patterns_for_own_program(struct options *options)
{
    const struct strings *words = &options->operands;
    struct strings patterns = {0};

    for (size_t i = 1; i < words->count; i += 2) {
        const bool is_case = equal(words->items[i], "--case");
        if (i + 1 == words->count || (!is_case && !equal(words->items[i], "--level")))
            die(STATUS_USAGE,
                "a program of the suite takes only --case PATTERN and --level LEVEL here, not "
                "\"%s\"",
                printable(words->items[i]));
        if (is_case)
            PUSH(&patterns, words->items[i + 1]);
        else
            options->level = equal(words->items[i + 1], "full") ? "full" : "quick";
    }
    if (patterns.count == 0 && !equal(base_name(words->items[0]), "all_cases"))
        PUSH(&patterns, base_name(words->items[0]));
    return patterns;
}

/* A script, or a program that reaches MPI through another library, shows no sign of it, and is
 * launched if any option about launching is given. */
static bool uses_mpi(const struct options *options, const char *path)
{
    const struct site_request *site = &options->site;

    if (options->no_mpi)
        return false;
    return site->np || site->per_node || options->variants.count || site->hosts || site->hostfile ||
           site->mpiexec || site->settings.mca.count || options->transports.count ||
           file_contains(path, "MPI_Init") || file_contains(path, "MPI_Session_init") ||
           file_contains(path, "libmpi");
}

static void run_program(struct job *job, const void *words)
{
    run_user_program(job, words);
}

enum status command_exec(struct options *options)
{
    if (options->operands.count == 0)
        die(STATUS_USAGE, "exec needs a program");
    const char *name = options->operands.items[0];
    const char *path = or_else(find_program(name), find_program(path_join(".", name)));
    if (!path)
        die(STATUS_USAGE, "%s: no such program, or it is not executable", printable(name));
    /* In two parts, or rmacheck would take itself for one. */
    if (file_contains(path, format("This is an rmacheck %s program.", "test"))) {
        const struct strings patterns = patterns_for_own_program(options);
        return testing_run_suite(testing_prepare_suite(options, "exec", &patterns, NULL), options);
    }

    const bool launched = uses_mpi(options, path);
    struct campaign campaign = testing_prepare(options, "exec", launched);
    /* The layer would bring the sanitizer in too late to see any block. */
    if (campaign.site.library.sanitizer && file_contains(path, "libmpi") &&
        !file_contains(path, "san.so") && !file_contains(path, "__sanitizer_") &&
        !setting_value(&options->site.settings.env, "LD_PRELOAD"))
        die(STATUS_USAGE, "this rmacheck is built with %s, so %s must be built with it too",
            campaign.site.library.sanitizer, printable(name));
    options->operands.items[0] = path;
    campaign.site = launched ? site_find(&options->site, &campaign.site.library)
                             : site_without_mpi(&options->site, &campaign.site.library);
    campaign.run.plan = "exec";
    testing_open(&campaign, options);
    /* There is one standard input for all transports. */
    campaign_work(&campaign, has_standard_input() ? 1 : options->jobs, run_program,
                  &options->operands);
    return testing_conclude(&campaign, options);
}
