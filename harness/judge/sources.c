#include "harness/judge/sources.h"

#include "common/pattern.h"
#include "harness/base/definitions.h"
#include "harness/base/files.h"
#include "harness/detect/transport.h"
#include "harness/judge/workarounds.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Expected files lie at most two levels deep. One more level is listed, to warn about a directory
 * that was copied into another by mistake. */
enum { DEEPEST = 3 };

struct file {
    const char *path;
    const char *name; /* the path below its directory, in lower case and without ".txt" */
};

struct files {
    VECTOR_OF(struct file);
};

const char *expected_path(const char *directory, const char *mpi, const char *transport)
{
    return path_join(directory, format("%s/%s.expected", mpi, base_transport(transport)));
}

static void add_file(struct files *files, const char *directory, const char *path)
{
    const char *name = lower_case(path + strlen(directory) + !ends_with(directory, "/"));

    if (ends_with(name, ".txt"))
        name = intern_part(name, strlen(name) - strlen(".txt"));
    if (strstr(base_name(name), ".exp") && !ends_with(name, ".conf"))
        PUSH(files, (struct file){path, name});
}

static struct strings readable_entries(const char *folder, enum status otherwise)
{
    DIR *listing = opendir(folder);

    if (!listing)
        die(otherwise, "cannot read the expected files in %s: %s", folder, strerror(errno));
    closedir(listing);
    return list_directory(folder, "");
}

static struct files files_in(const char *directory, bool shipped)
{
    struct strings folders = {0};
    struct files files = {0};

    PUSH(&folders, directory);
    for (size_t depth = 1, first = 0; depth <= DEEPEST; depth++) {
        for (const size_t end = folders.count; first < end; first++) {
            struct strings entries =
                shipped || depth == 1 ? readable_entries(folders.items[first],
                                                         shipped ? STATUS_UNTRUSTED : STATUS_USAGE)
                                      : list_directory(folders.items[first], "");
            FOR_EACH (entry, &entries) {
                if (is_directory(*entry))
                    PUSH(&folders, *entry);
                else
                    add_file(&files, directory, *entry);
            }
            free(entries.items);
        }
    }
    free(folders.items);
    return files;
}

static size_t read_matching(struct entries *entries, const struct files *files, const char *name,
                            bool shipped)
{
    size_t count = 0;

    FOR_EACH (file, files) {
        if (!rc_pattern_matches(name, file->name))
            continue;
        if (shipped && !*file_start(file->path))
            die(STATUS_UNTRUSTED, "the shipped file %s is empty or cannot be read", file->path);
        expected_read(entries, file->path, shipped);
        count++;
    }
    return count;
}

static void read_library(struct entries *entries, const struct files *files, const char *mpi,
                         const char *transport, bool shipped)
{
    const bool reads_all = equal(transport, "*");

    if (!reads_all)
        read_matching(entries, files, format("%s/startup.expected", mpi), shipped);
    read_matching(entries, files, format("%s/%s.expected", mpi, transport), shipped);
    if (!reads_all)
        read_matching(entries, files, format("%s/common.expected", mpi), shipped);
}

static void load_directory(struct entries *entries, const char *directory, const char *mpi,
                           const char *transport, bool shipped)
{
    struct files files = files_in(directory, shipped);

    /* Places come first, so that start-up's own blocks do not use up the bound of a bug. */
    read_matching(entries, &files, "startup.expected", shipped);
    read_library(entries, &files, mpi, transport, shipped);
    if (read_matching(entries, &files, "common.expected", shipped) == 0 && shipped)
        die(STATUS_UNTRUSTED,
            "the shipped expected files are missing from %s; put the source tree back, or install "
            "rmacheck again",
            directory);
    free(files.items);
}

/* A derivative is presumed to have the bugs of the library that it is made from, under its own
 * name. */
static void inherit(struct entries *entries, const char *directory, const char *mpi,
                    const char *transport)
{
    const struct block *library = definition_named("library", mpi);
    const char *parent = library ? block_value(library, "like") : NULL;
    const size_t own = entries->count;

    if (!parent || equal(parent, mpi))
        return;
    struct files files = files_in(directory, true);
    read_library(entries, &files, parent, transport, true);
    for (size_t i = own; i < entries->count; i++) {
        entries->items[i].inherited = true;
        if (contains(&entries->items[i].owners, parent))
            PUSH(&entries->items[i].owners, mpi);
    }
    free(files.items);
}

/* `transport` is a pattern for the names of the users' files, and `shipped` for the shipped ones.
 */
static struct entries load_all(const struct sources *sources, const char *mpi,
                               const char *transport, const char *shipped)
{
    struct entries entries = {0};

    for (size_t i = sources->users.count; i-- > 0;)
        load_directory(&entries, sources->users.items[i], mpi, transport, false);
    if (sources->shipped) {
        load_directory(&entries, sources->shipped, mpi, shipped, true);
        inherit(&entries, sources->shipped, mpi, shipped);
    }
    describe_cures(&entries, mpi);
    return entries;
}

struct entries sources_load(const struct sources *sources, const struct stack *stack)
{
    const char *own = base_transport(stack->transport);
    struct strings alike = transports_with_carrier_of(stack);

    add_once(&alike, own);
    struct entries entries = load_all(sources, stack->mpi, own,
                                      alike.count > 1 ? format("{%s}", join(&alike, ",")) : own);
    entries_apply_cancels(&entries);
    free(alike.items);
    return entries;
}

static bool is_defined(const char *kind, const char *others, const char *name)
{
    struct blocks blocks = definitions_of(kind);
    bool defined = rc_pattern_matches(others, name);

    FOR_EACH (block, &blocks)
        defined = defined || rc_pattern_matches(block->head.value, name);
    free(blocks.items);
    return defined;
}

static const char *why_unread(const struct file *file)
{
    const char *mpi = regex_first("^([^/]+)/[^/]+\\.expected$", file->name);
    const char *transport = regex_first("/([^/]+)\\.expected$", file->name);

    if (equal(file->name, "common.expected") || equal(file->name, "startup.expected"))
        return NULL;
    if (!mpi)
        return "its name is not MPI/TRANSPORT.expected";
    if (!is_defined("library", "{unknown,none}", mpi))
        return format("no library is named \"%s\"", mpi);
    if (!is_defined("transport", "{common,startup,none}", transport) &&
        !starts_with(transport, "custom-"))
        return format("no transport is named \"%s\"", transport);
    return NULL;
}

struct entries sources_survey(const struct sources *sources, const char *mpi)
{
    FOR_EACH (directory, &sources->users) {
        struct files files = files_in(*directory, false);
        FOR_EACH (file, &files) {
            if (!why_unread(file))
                continue;
            if (!strchr(file->name, '/') && ends_with(file->path, ".expected"))
                die(STATUS_USAGE, "%s:1: this file would never be read; it belongs in %s/",
                    file->path, path_join(*directory, mpi));
            notify("%s is not read: %s", printable(file->path), printable(why_unread(file)));
        }
        free(files.items);
    }
    return load_all(sources, mpi, "*", "*");
}
