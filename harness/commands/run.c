/* rmacheck run, exec and fuzz. */
#include "harness/commands/commands.h"

#include "harness/base/files.h"
#include "harness/drive/campaign.h"
#include "harness/store/directory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Everything that can be wrong with the input shows here, before anything is launched. */
static struct campaign prepare(const struct options *options, const char *command, bool uses_mpi)
{
    struct campaign campaign = {
        .expected = options_expected_directories(options),
        .options = {equal(options->level, "full"), options->fail_fast, options->no_sampling},
        .jobs = options->jobs,
        .run = {.command = format("rmacheck %s %s", command, shell_join(&options->words)),
                .level = options->level,
                .strict = options->strict,
                .shard = options->shard,
                .shards = options->shards},
    };

    options_load_definitions(options);
    if (uses_mpi) {
        const struct library library = library_detect(&options->site.settings.env);
        campaign.transports =
            transports_requested(&library, &options->transports, &options->site.settings);
        campaign.site.library = library;
    } else {
        PUSH(&campaign.transports,
             (struct transport){.name = "none", .settings.env = options->site.settings.env});
    }
    expected_check_all(&campaign.expected, uses_mpi ? campaign.site.library.mpi : "none");
    run_stamp(&campaign.run);
    return campaign;
}

static enum status run_suite(const struct options *options, const char *command,
                             const struct strings *patterns, const struct run *earlier)
{
    struct campaign campaign = prepare(options, command, true);

    campaign.plan = plan_select(campaign.options.full, patterns);
    campaign.run.plan = plan_hash(&campaign.plan);
    campaign.options.whole_plan = patterns->count == 0 && !options->shard && !earlier;
    if (options->shard)
        plan_keep_shard(&campaign.plan, options->shard, options->shards);
    if (earlier && (!equal(earlier->plan, campaign.run.plan) ||
                    !equal(earlier->level, options->level) || earlier->shards != options->shards))
        die(STATUS_USAGE, "cannot resume %s: it has other cases; it was started as: %s",
            options->out, earlier->command);
    campaign.site = site_find(&options->site, &campaign.site.library);
    campaign.resume = earlier != NULL;
    if (earlier)
        campaign.run = *earlier;
    campaign.run.directory = directory_create(options->out);
    return campaign_run(&campaign);
}

static bool says_only_where(const struct options *options)
{
    size_t words = 0;

    FOR_EACH (word, &options->words)
        words += equal(*word, "--out") || equal(*word, "--shard")
                     ? 2
                     : equal(*word, "--resume") || starts_with(*word, "--out=") ||
                           starts_with(*word, "--shard=");
    return words == options->words.count;
}

/* With nothing but --resume and --out, the run goes on with the options that it was started with.
 */
static struct options stored_options(const struct options *given, const struct run *earlier)
{
    struct strings words = {0};

    if (!earlier->command || !shell_split(earlier->command, &words) || words.count < 2 ||
        !equal(words.items[1], "run"))
        die(STATUS_USAGE, "cannot resume %s: it was not made by rmacheck run", given->out);
    words.items += 2;
    words.count -= 2;
    struct options options = options_parse(FOR_RUN, &words);
    options.out = given->out;
    return options;
}

enum status command_run(struct options *options)
{
    if (options->resume && !options->out)
        die(STATUS_USAGE, "--resume needs --out DIR, the run to finish");
    const char *journal = options->resume ? journal_path(options->out, options->shard) : NULL;
    struct run earlier = {0};
    if (journal && path_exists(journal))
        journal_read(&earlier, journal);
    /* A batch script can pass --resume from its first start on. */
    if (!earlier.plan && options->resume && says_only_where(options))
        die(STATUS_USAGE, "cannot resume: %s is missing or empty", journal);
    if (earlier.plan && says_only_where(options))
        *options = stored_options(options, &earlier);
    return run_suite(options, "run", &options->operands, earlier.plan ? &earlier : NULL);
}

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
    return site->np || site->hosts || site->hostfile || site->mpiexec || site->settings.mca.count ||
           options->transports.count || file_contains(path, "MPI_Init") ||
           file_contains(path, "MPI_Session_init") || file_contains(path, "libmpi");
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
        return run_suite(options, "exec", &patterns, NULL);
    }

    const bool launched = uses_mpi(options, path);
    struct campaign campaign = prepare(options, "exec", launched);
    options->operands.items[0] = path;
    campaign.program = &options->operands;
    campaign.site = launched ? site_find(&options->site, &campaign.site.library)
                             : site_without_mpi(&options->site);
    campaign.run.plan = "exec";
    campaign.run.directory = directory_create(options->out);
    return campaign_run(&campaign);
}

enum status command_fuzz(struct options *options)
{
    enum { USUAL_SECONDS = 60 };

    if (options->operands.count > 0)
        die(STATUS_USAGE, "fuzz takes no operand, and \"%s\" is one",
            printable(options->operands.items[0]));

    struct campaign campaign = prepare(options, "fuzz", true);

    if (options->fuzz.seconds == 0 && options->fuzz.programs == 0)
        options->fuzz.seconds = USUAL_SECONDS;
    options->site.no_valgrind = !options->fuzz.under_valgrind;
    campaign.fuzz = &options->fuzz;
    campaign.site = site_find(&options->site, &campaign.site.library);
    campaign.run.plan = "fuzz";
    campaign.run.seed = format("%" PRIu64, options->fuzz.seed);
    campaign.run.directory = directory_create(options->out);
    return campaign_run(&campaign);
}
