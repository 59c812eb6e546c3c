#include "harness/commands/commands.h"

#include "harness/commands/probing.h"
#include "harness/report/reports.h"

#include <stdlib.h>
#include <string.h>

static void print_settings(const struct transport *transport)
{
    struct strings words = {0};

    add_all(&words, &transport->settings.env);
    FOR_EACH (setting, &transport->settings.mca) {
        PUSH(&words, "--mca");
        PUSH(&words, intern_part(*setting, strcspn(*setting, "=")));
        PUSH(&words, strchr(*setting, '=') + 1);
    }
    printf("  %s%s: %s\n", transport->summary, transport->untested ? " (untested definition)" : "",
           or_else(shell_join(&words), "no flags"));
    free(words.items);
}

static void print_stack(const struct stack *stack, const struct transport *transport)
{
    summary_write_stack(stack, stdout);
    print_settings(transport);
}

enum status command_transports(struct options *options)
{
    if (options->operands.count > 0)
        die(STATUS_USAGE, "transports takes no operand; name one with --transport");
    const struct probing probing = probing_prepare(options);
    if (options->names) {
        FOR_EACH (transport, &probing.transports)
            puts(transport->name);
        return STATUS_OK;
    }
    const struct stacks stacks = probing_run(&probing, options, print_stack);
    return probing_status(&stacks);
}
