#include "harness/commands/commands.h"
#include "harness/commands/stored.h"
#include "harness/judge/baseline.h"
#include "harness/report/reports.h"

enum status command_diff(struct options *options)
{
    if (options->operands.count != 2)
        die(STATUS_USAGE, "diff needs two run directories, the older one first");
    const struct run old = stored_results(options->operands.items[0]);
    struct run new = stored_results(options->operands.items[1]);
    baseline_judge(&new, &old);
    return diff_write(&old, &new, stdout) ? STATUS_NEW_FAILURE : STATUS_OK;
}
