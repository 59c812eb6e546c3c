#include "harness/commands/shipped_bugs.h"

#include "harness/base/files.h"
#include "harness/base/ranges.h"
#include "harness/commands/expectations.h"
#include "harness/judge/releases.h"
#include "harness/report/bug_page.h"

#include <stdlib.h>

/* Each as MPI_Get_library_version has it, up to the number. */
static const char *const version_texts[] = {"Open MPI v", "MPICH Version: "};

/* The bugs of one library that no release is known to have fixed. */
struct unfixed {
    struct bug_list newest; /* seen on its newest release */
    struct bug_list others;
};

static const char *newest_release(const struct entries *entries)
{
    const char *newest = "0";

    FOR_EACH (entry, entries)
        FOR_EACH (version, &entry->versions)
            if (regex_first("^[0-9]+(\\.[0-9]+)*$", *version) &&
                compare_with_bound(*version, newest) > 0)
                newest = *version;
    return newest;
}

static struct unfixed unfixed_bugs(const char *version_text)
{
    const struct sources shipped = sources_from(&(struct options){0});
    const char *mpi = library_identify(format("%s0", version_text)).mpi;
    const struct entries all = sources_survey(&shipped, mpi);
    const struct library library =
        library_identify(format("%s%s", version_text, newest_release(&all)));
    struct unfixed bugs = {{.library = library}, {.library = library}};
    struct strings on_newest = {0};

    FOR_EACH (entry, &all)
        if (entry->name && contains(&entry->versions, library.version))
            add_once(&on_newest, entry->name);
    FOR_EACH (entry, &all)
        if (entry_is_a_bug(entry) && entry_outlasts_releases(entry) &&
            equal(base_name(directory_of(entry->file)), mpi))
            bug_list_add(contains(&on_newest, entry->name) ? &bugs.newest : &bugs.others, entry,
                         NULL, false);
    bug_list_complete(&bugs.newest, &all);
    bug_list_complete(&bugs.others, &all);
    bug_list_sort(&bugs.newest);
    bug_list_sort(&bugs.others);
    free(on_newest.items);
    return bugs;
}

static void print_tables(const struct unfixed *bugs)
{
    const struct library *library = &bugs->newest.library;
    size_t own = 0;
    size_t traced = 0;
    size_t reproduced = 0;

    FOR_EACH (bug, &bugs->newest) {
        own += bug->entry.whose == WHOSE_LIBRARY && bug->entry.cause;
        traced += bug->entry.cause != NULL;
        reproduced += bug->entry.reproducer.file != NULL;
    }
    printf("\n## %s %s: %zu bugs\n\nThe cause of %zu is known, and %zu of those are plainly the "
           "library's own. %zu have a reproducer.\n\n",
           library->title, library->version, bugs->newest.count, traced, own, reproduced);
    bug_list_write_table(&bugs->newest, stdout);
    if (bugs->others.count == 0)
        return;
    printf("\n### %s: seen only on older releases, or on the development branch\n\n",
           library->title);
    bug_list_write_table(&bugs->others, stdout);
}

static bool is_named(const struct listed_bug *bug, const char *name)
{
    FOR_EACH (part, &bug->parts)
        if (entry_is_named(part, lower_case(name)))
            return true;
    return false;
}

static void check_names(const struct unfixed *libraries, const struct strings *names)
{
    FOR_EACH (name, names) {
        bool found = false;
        for (size_t i = 0; i < COUNT(version_texts); i++)
            FOR_EACH (bug, &libraries[i].newest)
                found = found || is_named(bug, *name);
        if (!found)
            die(STATUS_USAGE,
                "no bug of the newest releases is named \"%s\"; \"rmacheck bugs --table\" lists "
                "them",
                printable(*name));
    }
}

static void write_pages(const struct bug_list *bugs, const struct strings *names,
                        const char *directory)
{
    const char *folder = path_join(directory, bugs->library.mpi);

    FOR_EACH (bug, bugs) {
        const char *path = format("%s/%s.md", folder, bug->entry.name);
        bool wanted = names->count == 0;
        FOR_EACH (name, names)
            wanted = wanted || is_named(bug, *name);
        if (!wanted)
            continue;
        make_directories(folder);
        bug_page_write(bug, &bugs->library, path);
        puts(path);
    }
}

void shipped_bugs_write(const struct options *options)
{
    struct unfixed libraries[COUNT(version_texts)];

    for (size_t i = 0; i < COUNT(libraries); i++)
        libraries[i] = unfixed_bugs(version_texts[i]);
    if (options->pages)
        check_names(libraries, &options->operands);
    for (size_t i = 0; i < COUNT(libraries); i++) {
        if (options->pages)
            write_pages(&libraries[i].newest, &options->operands, options->pages);
        else if (options->json)
            bug_list_write_json(&libraries[i].newest, stdout);
        else
            print_tables(&libraries[i]);
    }
}
