#include "harness/commands/commands.h"
#include "harness/commands/testing.h"

#include <stdlib.h>

static struct options stored_options(const struct options *given, const struct run *earlier)
{
    struct strings words = {0};

    if (!earlier->command || !shell_split(earlier->command, &words) || words.count < 2 ||
        !equal(words.items[1], "run"))
        die(STATUS_USAGE, "cannot resume %s: it was not made by rmacheck run", given->out);
    words.items += 2;
    words.count -= 2;
    return options_parse(FOR_RUN, &words);
}

/* Unless it is told what to run, a resumed run goes on with the options that it was started with.
 * How it is judged can always be changed. */
static void resume_options(struct options *options, const struct run *earlier)
{
    struct options stored = stored_options(options, earlier);

    stored.out = options->out;
    stored.strict = stored.strict || options->strict;
    stored.baseline = or_else(options->baseline, stored.baseline);
    if (options->expected.count > 0 || options->no_expected)
        stored.no_expected = options->no_expected;
    if (options->expected.count > 0)
        stored.expected = options->expected;
    if (!options->describes_run)
        *options = stored;
    options->selects_as_before =
        !options->where && equal(join(&options->operands, " "), join(&stored.operands, " "));
}

struct campaign run_prepare(struct options *options)
{
    if (options->resume && !options->out)
        die(STATUS_USAGE, "--resume needs --out DIR, the run to finish");
    const char *journal = options->resume ? journal_path(options->out, options->shard) : NULL;
    struct run earlier = {0};

    if (journal && journal_file(journal))
        journal_read(&earlier, journal);
    /* A batch script can pass --resume from its first start on. */
    if (!earlier.plan && options->resume && !options->describes_run && !options->strict &&
        !options->no_expected && options->expected.count == 0)
        die(STATUS_USAGE, "cannot resume: %s is missing or empty", journal);
    if (earlier.plan)
        resume_options(options, &earlier);
    return testing_prepare_suite(options, "run", &options->operands,
                                 earlier.plan ? &earlier : NULL);
}

enum status command_run(struct options *options)
{
    return testing_run_suite(run_prepare(options), options);
}
