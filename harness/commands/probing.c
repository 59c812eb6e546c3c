#include "harness/commands/probing.h"

#include "harness/base/files.h"
#include "harness/base/process.h"
#include "harness/detect/probe.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct probing probing_prepare(struct options *options)
{
    options_load_definitions(options);
    options->site.no_valgrind = true;
    if (options->transports.count == 0 && options->site.settings.mca.count == 0)
        PUSH(&options->transports, "all");
    const struct library library = library_detect(&options->site.settings.env);
    return (struct probing){
        library, transports_requested(&library, &options->transports, &options->site.settings)};
}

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

struct stacks probing_run(const struct probing *probing, const struct options *options,
                          void (*show)(const struct stack *stack,
                                       const struct transport *transport))
{
    struct site site = site_find(&options->site, &probing->library);
    const char *directory = make_log_directory(&site);
    struct stacks stacks = {0};

    catch_interrupts();
    FOR_EACH (transport, &probing->transports) {
        if (interrupted())
            break;
        PUSH(&stacks, probe_stack(&site, transport, directory));
        if (show)
            show(LAST(&stacks), transport);
    }
    remove_tree(directory);
    return stacks;
}

enum status probing_status(const struct stacks *stacks)
{
    bool usable = false;

    FOR_EACH (stack, stacks) {
        if (stack->state == STACK_BROKEN)
            return STATUS_UNTRUSTED;
        usable = usable || stack_is_usable(stack);
    }
    return interrupted() ? STATUS_UNTRUSTED : usable ? STATUS_OK : STATUS_ABSENT;
}
