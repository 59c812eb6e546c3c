#include "harness/commands/commands.h"
#include "harness/commands/run_folder.h"
#include "harness/judge/baseline.h"
#include "harness/report/reports.h"

/* In a folder, each transport is a run of its own. One that was not made has not stopped. */
static void keep_common_transports(struct run *old, const struct run *new)
{
    size_t kept = 0;

    FOR_EACH (stack, &old->stacks) {
        if (run_stack(new, stack->transport))
            old->stacks.items[kept++] = *stack;
        else if (stack_is_usable(stack))
            notify("%s is not compared: %s has no run over it", stack->transport, new->directory);
    }
    old->stacks.count = kept;
}

enum status command_diff(struct options *options)
{
    if (options->operands.count != 2)
        die(STATUS_USAGE, "diff needs two run directories, the older one first");
    if (options->by && !equal(options->by, "bug") && !equal(options->by, "case"))
        die(STATUS_USAGE, "--by takes bug or case, not \"%s\"", printable(options->by));
    struct run old = run_folder_results(options->operands.items[0]);
    struct run new = run_folder_results(options->operands.items[1]);

    if (options->by ? equal(options->by, "bug") : !runs_are_of_one_branch(&old, &new)) {
        if (comparison_write(&old, &new, stdout))
            return STATUS_NEW_FAILURE;
        return !new.complete || run_status(&new) == STATUS_UNTRUSTED ? STATUS_UNTRUSTED : STATUS_OK;
    }
    if (run_is_joined(&new))
        keep_common_transports(&old, &new);
    baseline_judge(&new, &old);
    return diff_write(&old, &new, stdout) ? STATUS_NEW_FAILURE : STATUS_OK;
}
