#include "harness/commands/commands.h"

#include "harness/base/files.h"
#include "harness/base/home.h"
#include "harness/commands/expectations.h"
#include "harness/commands/stored.h"
#include "harness/judge/accept.h"

#include <unistd.h>

/* The old bytes stay as they are, comments included, and the new lines end as theirs do. */
static void append_entries(const char *path, const char *entries)
{
    struct entries parsed = {0};
    struct text old = {0};

    expected_parse(&parsed, "the new entries", entries, false);
    entries_free(&parsed);
    make_directories(directory_of(path));
    if (path_exists(path))
        read_input_file(path, &old);
    const bool crlf = ends_with(text_view(&old), "\r\n");
    if (old.count == 0)
        text_add(
            &old,
            "# What is expected to fail on this transport. Edit it freely; accept only appends.\n");
    if (*LAST(&old) != '\n')
        text_add(&old, "\n");

    struct replacement replacement = replacement_begin(path);
    fwrite(old.items, 1, old.count, replacement.file);
    for (const char *c = entries; *c; c++) {
        if (*c == '\n' && crlf)
            fputc('\r', replacement.file);
        fputc(*c, replacement.file);
    }
    replacement_commit(&replacement);
    text_clear(&old);
}

static void check_names(const struct stack *stack)
{
    static const char plain[] = "^[a-z0-9][a-z0-9_.-]*$";

    if (!regex_first(plain, stack->mpi) || !regex_first(plain, base_transport(stack->transport)))
        die(STATUS_USAGE, "the run names a library or transport that cannot be a file name: %s/%s",
            stack->mpi, stack->transport);
}

enum status command_accept(struct options *options)
{
    struct acceptance acceptance = {.reason = options->reason, .only_leaks = options->only != NULL};
    struct strings additions = {0};

    if (options->operands.count != 1)
        die(STATUS_USAGE, "accept needs one run directory");
    struct run run = stored_observations(options->operands.items[0]);
    const char *directory = options->expected.count ? *LAST(&options->expected) : home()->expected;
    make_directories(directory);
    if (access(directory, W_OK) != 0)
        die(STATUS_USAGE, "%s is not writable; name a directory of your own with --expected DIR",
            directory);
    struct sources sources = sources_from(options);
    sources_add_stored(&sources, &run);
    acceptance.baseline = sources.baseline;
    run_drop_results(&run);

    /* Held until exit, so that a second accept starts from what this one has written. */
    lock_file(directory, true);
    FOR_EACH (stack, &run.stacks) {
        check_names(stack);
        PUSH(&additions, accept_stack(&acceptance, &run, stack, sources_load(&sources, stack)));
    }
    if (acceptance.needing_reason > 0)
        die(STATUS_USAGE,
            "%s new failures are wrong values, errors, crashes, hangs or memory errors, and need "
            "--reason TEXT; "
            "--only leaks leaves them out. Nothing was written",
            with_commas(acceptance.needing_reason));
    for (size_t i = 0; i < additions.count; i++) {
        const char *path =
            expected_path(directory, run.stacks.items[i].mpi, run.stacks.items[i].transport);
        if (!*additions.items[i])
            continue;
        append_entries(path, additions.items[i]);
        printf("added to %s\n", path);
    }
    printf("%zu new %s\n", acceptance.entries, acceptance.entries == 1 ? "entry" : "entries");
    if (acceptance.fixed > 0)
        printf("Presumed bugs that did not show, and are new if they come back: %zu\n",
               acceptance.fixed);
    if (acceptance.secondary > 0)
        printf("%zu crashes or hangs were left out: they follow another failure, and pass alone.\n",
               acceptance.secondary);
    if (!run.complete)
        puts("The run is incomplete; only what it reached was accepted.");
    return STATUS_OK;
}
