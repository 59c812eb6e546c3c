#include "harness/report/bug_page.h"

#include "harness/judge/releases.h"
#include "harness/report/own_file.h"

#include <inttypes.h>
#include <stdlib.h>

static const char mark[] = "<!-- Written by rmacheck bugs. -->\n";

static const char *const whose_words[WHOSE_COUNT] = {
    [WHOSE_LIBRARY] = "the library's",
    [WHOSE_DEPENDENCY] = "that of a library below MPI, so report it there",
    [WHOSE_COMPILER] = "the compiler's, so report it there and to those who package the library",
    [WHOSE_LIMITATION] = "a limit that the library sets on purpose",
    [WHOSE_DISPUTED] = "the library's developers disagree on whether the call is legal",
    [WHOSE_NOBODY] = "nobody's",
};

static void write_facts(const struct listed_bug *bug, FILE *file)
{
    const struct entry *entry = &bug->entry;
    struct strings reasons = {0};

    FOR_EACH (part, &bug->parts)
        add_once(&reasons, part->reason);
    fprintf(file, "%s\n\n", join(&reasons, "\n\n"));
    fprintf(file, "- Outcome: %s\n- Transports: `%s`\n- Releases: %s\n- Whose fault: %s\n",
            bug_symptoms(bug), bug_carriers(bug), entry_releases(entry), whose_words[entry->whose]);
    fprintf(file, "- Public report: %s\n", or_else(entry->link, "none is known"));
    fprintf(file, "\n## Cause\n\n%s\n",
            entry->cause
                ? format("%s\n\nThis is a language model's reading of the source.", entry->cause)
                : "It has not been traced, so the fault may also lie in a library below MPI.");
    free(reasons.items);
}

static const char *launch_line(const struct entry *entry, const char *flags)
{
    return format("mpiexec -n %" PRIu64 " %s%s./a.out", entry->reproducer.ranks, flags,
                  *flags ? " " : "");
}

static void write_reproducer(const struct entry *entry, const struct library *library, FILE *file)
{
    const char *name = entry->reproducer.file;
    struct text source = {0};

    fputs("\n## Reproducer\n\n", file);
    if (!name) {
        fputs("No program of one file has been seen to show it.\n", file);
        return;
    }
    const bool is_c = ends_with(name, ".c");
    read_input_file(reproducer_path(entry), &source);
    fprintf(
        file,
        "    %s %s\n    %s\n\nOn a correct library it exits with 0. With this bug it %sfails.\n\n"
        "```%s\n%s```\n",
        is_c ? "mpicc -pthread" : "mpifort", name,
        launch_line(entry, reproducer_flags(entry, library)), entry->intermittent ? "usually " : "",
        is_c ? "c" : "fortran", text_view(&source));
    text_clear(&source);
}

static void write_workarounds(const struct listed_bug *bug, const struct library *library,
                              FILE *file)
{
    const struct entry *entry = &bug->entry;
    const bool tests_cure = entry->reproducer.file && entry->cure;
    struct strings workarounds = {0};

    FOR_EACH (part, &bug->parts)
        if (part->avoid)
            add_once(&workarounds, part->avoid);
    fprintf(file, "\n## Workaround\n\n%s\n", or_else(join(&workarounds, "\n\n"), "None is known."));
    if (tests_cure || entry->reproducer.has_workaround)
        fputs("\nTested: the reproducer passes when it is run as\n\n", file);
    else if (workarounds.count > 0)
        fputs("\nThis was not tested with a reproducer.\n", file);
    if (tests_cure)
        fprintf(file, "    %s\n", launch_line(entry, reproducer_flags_with_cure(entry, library)));
    if (entry->reproducer.has_workaround)
        fprintf(file, "    %s workaround\n", launch_line(entry, reproducer_flags(entry, library)));
    free(workarounds.items);
}

static void write_trigger(const struct entry *entry, FILE *file)
{
    fprintf(file, "\n## In rmacheck\n\n`rmacheck run --transport %s --bug %s` tests a fix.\n",
            or_else(entry->reproducer.transport, "all"), entry->name);
    if (entry->conditions.count > 0)
        fprintf(file, "It runs the cases that meet one of these conditions:\n\n    %s\n",
                join(&entry->conditions, "\n    "));
}

void bug_page_write(const struct listed_bug *bug, const struct library *library, const char *path)
{
    struct replacement page = own_file_begin(path, mark);

    fprintf(page.file, "# %s %s: %s\n\n", library->title, library->version, bug->entry.name);
    write_facts(bug, page.file);
    write_reproducer(&bug->entry, library, page.file);
    write_workarounds(bug, library, page.file);
    write_trigger(&bug->entry, page.file);
    replacement_commit(&page);
}
