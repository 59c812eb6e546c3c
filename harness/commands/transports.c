#include "harness/commands/commands.h"

#include "harness/base/files.h"
#include "harness/base/process.h"
#include "harness/detect/probe.h"
#include "harness/detect/transport.h"
#include "harness/report/reports.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char *make_log_directory(const struct site *site)
{
    /* Other hosts see the working directory, if anything, and not this host's /tmp. */
    char *path = strdup(
        path_join(site->local ? or_else(getenv("TMPDIR"), "/tmp") : ".", "rmacheck-probe.XXXXXX"));

    if (!path || !mkdtemp(path))
        die(STATUS_UNTRUSTED, "cannot make a temporary directory: %s", strerror(errno));
    const char *directory = absolute_path(path);
    free(path);
    return directory;
}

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

enum status command_transports(struct options *options)
{
    if (options->operands.count > 0)
        die(STATUS_USAGE, "transports takes no operand; name one with --transport");
    options_load_definitions(options);
    if (options->transports.count == 0 && options->site.settings.mca.count == 0)
        PUSH(&options->transports, "all");
    const struct library library = library_detect(&options->site.settings.env);
    const struct transports transports =
        transports_requested(&library, &options->transports, &options->site.settings);
    if (options->names) {
        FOR_EACH (transport, &transports)
            puts(transport->name);
        return STATUS_OK;
    }

    options->site.no_valgrind = true;
    const struct site site = site_find(&options->site, &library);
    const char *directory = make_log_directory(&site);
    bool broken = false;
    bool usable = false;
    catch_interrupts();
    for (size_t i = 0; i < transports.count && !interrupted(); i++) {
        const struct stack stack = probe_stack(&site, &transports.items[i], directory);
        summary_write_stack(&stack, stdout);
        print_settings(&transports.items[i]);
        broken = broken || stack.state == STACK_BROKEN;
        usable = usable || stack_is_usable(&stack);
    }
    remove_tree(directory);
    return broken || interrupted() ? STATUS_UNTRUSTED : usable ? STATUS_OK : STATUS_ABSENT;
}
