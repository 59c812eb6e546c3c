#include "harness/judge/judge.h"
#include "harness/base/files.h"
#include "harness/commands/commands.h"
#include "harness/commands/expectations.h"
#include "harness/commands/stale.h"
#include "harness/commands/stored.h"
#include "harness/report/reports.h"

enum status command_judge(struct options *options)
{
    struct strings libraries = {0};

    if (options->operands.count != 1)
        die(STATUS_USAGE, "judge needs one run directory");
    options_load_definitions(options);
    const struct sources sources = sources_from(options);
    struct run run = stored_observations(options->operands.items[0]);

    FOR_EACH (stack, &run.stacks)
        add_once(&libraries, stack->mpi);
    FOR_EACH (mpi, &libraries)
        check_expected_files(&sources, *mpi);
    note_how_judged(&run, options, &sources);
    judge_run(&run, &sources);
    note_stale_entries(&run, &sources, false);
    const char *directory = options->out ? stored_write_reports(&run, options->out) : NULL;
    summary_write(&run, stdout);
    if (directory)
        printf("results: %s\n", path_join(directory, "report.html"));
    return run_status(&run);
}
