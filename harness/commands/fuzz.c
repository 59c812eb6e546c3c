#include "harness/commands/commands.h"
#include "harness/commands/testing.h"

#include <inttypes.h>

static void fuzz_transport(struct job *job, const void *request)
{
    fuzz_run(job, request);
}

enum status command_fuzz(struct options *options)
{
    enum { USUAL_SECONDS = 60 };

    if (options->operands.count > 0)
        die(STATUS_USAGE, "fuzz takes no operand, and \"%s\" is one",
            printable(options->operands.items[0]));

    struct campaign campaign = testing_prepare(options, "fuzz", true);

    if (options->fuzz.seconds == 0 && options->fuzz.programs == 0)
        options->fuzz.seconds = USUAL_SECONDS;
    options->site.no_valgrind = !options->fuzz.under_valgrind;
    campaign.site = site_find(&options->site, &campaign.site.library);
    campaign.run.plan = "fuzz";
    campaign.run.seed = format("%" PRIu64, options->fuzz.seed);
    testing_open(&campaign, options);
    campaign_work(&campaign, options->jobs, fuzz_transport, &options->fuzz);
    return testing_conclude(&campaign, options);
}
