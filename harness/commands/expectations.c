#include "harness/commands/expectations.h"

#include "harness/base/files.h"
#include "harness/base/home.h"
#include "harness/commands/stale.h"
#include "harness/commands/stored.h"
#include "harness/judge/workarounds.h"

#include <stdlib.h>

struct sources sources_from(const struct options *options)
{
    struct sources sources = {.baseline = stored_baseline(options->baseline)};

    FOR_EACH (directory, &options->expected)
        if (!is_directory(*directory))
            die(STATUS_USAGE, "--expected %s: no such directory", *directory);
    if (options->no_expected)
        return sources;
    sources.shipped = home()->expected;
    FOR_EACH (directory, &options->expected)
        if (!equal(absolute_path(*directory), sources.shipped))
            add_once(&sources.users, absolute_path(*directory));
    return sources;
}

void note_how_judged(struct run *run, const struct options *options, const struct sources *sources)
{
    run->strict = options->strict;
    run->silenced = or_else(join(&options->silenced, " "), NULL);
    run->no_expected = options->no_expected;
    run->expected = or_else(join(&sources->users, "\n"), NULL);
}

void sources_add_stored(struct sources *sources, const struct run *run)
{
    struct strings stored = split(or_else(run->expected, ""), "\n");

    FOR_EACH (directory, &stored)
        if (is_directory(*directory))
            add_once(&sources->users, *directory);
    free(stored.items);
}

static bool cancels_something(const struct entries *entries, const char *pattern)
{
    FOR_EACH (entry, entries)
        if (entry->shipped && entry_is_named(entry, pattern))
            return true;
    return names_a_case(pattern);
}

void check_expected_files(const struct sources *sources, const char *mpi)
{
    struct entries entries = sources_survey(sources, mpi);

    check_cures(&entries, mpi);
    FOR_EACH (entry, &entries)
        FOR_EACH (pattern, &entry->cases)
            if (entry->kind == ENTRY_CANCEL && !cancels_something(&entries, *pattern))
                notify(
                    "%s: cancel %s has no effect: for %s, no shipped entry has that name, and no "
                    "case such an id",
                    entry->location, printable(*pattern), mpi);
    entries_free(&entries);
}
