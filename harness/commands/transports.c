#include "harness/commands/commands.h"

#include "harness/base/files.h"
#include "harness/base/process.h"
#include "harness/detect/probe.h"
#include "harness/detect/variant.h"
#include "harness/report/reports.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

struct survey {
    struct site site;
    const char *directory;
    bool broken;
    bool usable;
};

static struct stack survey_one(struct survey *survey, const struct transport *transport)
{
    if (interrupted())
        return (struct stack){.state = STACK_BROKEN};
    const struct stack stack = probe_stack(&survey->site, transport, survey->directory);
    summary_write_stack(&stack, stdout);
    print_settings(transport);
    survey->broken = survey->broken || stack.state == STACK_BROKEN;
    survey->usable = survey->usable || stack_is_usable(&stack);
    return stack;
}

enum status command_transports(struct options *options)
{
    if (options->operands.count > 0)
        die(STATUS_USAGE, "transports takes no operand; name one with --transport");
    options_load_definitions(options);
    if (options->transports.count == 0 && options->site.settings.mca.count == 0)
        PUSH(&options->transports, "all");
    const struct library library = library_detect(&options->site.settings.env);
    const struct transport_request request = options_transports(options, FOR_TRANSPORTS);
    const struct transports transports = transports_requested(&library, &request);
    if (options->names) {
        FOR_EACH (transport, &transports)
            puts(transport->name);
        return STATUS_OK;
    }

    options->site.no_valgrind = true;
    struct survey survey = {.site = site_find(&options->site, &library)};
    survey.directory = make_log_directory();
    catch_interrupts();
    FOR_EACH (transport, &transports) {
        const struct stack stack = survey_one(&survey, transport);
        const struct transports variants = variants_of(&library, transport, &stack);
        FOR_EACH (variant, &variants)
            survey_one(&survey, variant);
        free(variants.items);
    }
    remove_tree(survey.directory);
    if (survey.broken || interrupted())
        return STATUS_UNTRUSTED;
    return survey.usable ? STATUS_OK : STATUS_ABSENT;
}
