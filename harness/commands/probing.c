#include "harness/commands/probing.h"

#include "harness/base/files.h"
#include "harness/base/process.h"
#include "harness/detect/probe.h"
#include "harness/detect/variant.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct probing probing_prepare(struct options *options)
{
    options_load_definitions(options);
    options->site.no_valgrind = true;
    if (options->transports.count == 0 && options->site.settings.mca.count == 0)
        PUSH(&options->transports, "all");
    const struct library library = library_detect(&options->site.settings.env);
    const struct transport_request request = options_transports(options, FOR_TRANSPORTS);
    return (struct probing){library, transports_requested(&library, &request)};
}

/* Other hosts see the working directory, if anything, and not this host's /tmp. */
static const char *make_log_directory(void)
{
    const char *parent = access(".", W_OK) == 0 ? "." : or_else(getenv("TMPDIR"), "/tmp");
    char *path = strdup(path_join(parent, "rmacheck-probe.XXXXXX"));

    if (!path || !mkdtemp(path))
        die(STATUS_UNTRUSTED, "cannot make a temporary directory: %s", strerror(errno));
    const char *directory = absolute_path(path);
    free(path);
    return directory;
}

struct survey {
    struct site site;
    const char *directory;
    void (*show)(const struct stack *stack, const struct transport *transport);
    struct stacks stacks;
};

static struct stack probe_one(struct survey *survey, const struct transport *transport)
{
    if (interrupted())
        return (struct stack){.state = STACK_BROKEN};
    const struct stack stack = probe_stack(&survey->site, transport, survey->directory);
    PUSH(&survey->stacks, stack);
    if (survey->show)
        survey->show(&stack, transport);
    return stack;
}

struct stacks probing_run(const struct probing *probing, const struct options *options,
                          void (*show)(const struct stack *stack,
                                       const struct transport *transport))
{
    struct survey survey = {site_find(&options->site, &probing->library), .show = show};

    survey.directory = make_log_directory();
    catch_interrupts();
    FOR_EACH (transport, &probing->transports) {
        const struct stack stack = probe_one(&survey, transport);
        const struct transports variants = variants_of(&probing->library, transport, &stack);
        FOR_EACH (variant, &variants)
            probe_one(&survey, variant);
        free(variants.items);
    }
    remove_tree(survey.directory);
    return survey.stacks;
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
