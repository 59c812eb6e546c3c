#include "harness/report/folder.h"

#include "harness/base/files.h"
#include "harness/base/home.h"
#include "harness/report/reports.h"

#include <inttypes.h>
#include <stdlib.h>

void folder_write(const struct reproducer *reproducer, const char *name, const char *text)
{
    const char *path = path_join(reproducer->directory, name);

    make_directories(directory_of(path));

    struct replacement file = replacement_begin(path);

    fputs(text, file.file);
    replacement_commit(&file);
}

static void copy(const struct reproducer *reproducer, const char *from, const char *name)
{
    struct text contents = {0};

    if (!path_exists(path_join(from, name)))
        die(STATUS_UNTRUSTED, "%s is missing; the suite's sources have been moved or deleted",
            path_join(from, name));
    read_input_file(path_join(from, name), &contents);
    folder_write(reproducer, name, text_view(&contents));
    text_clear(&contents);
}

static void copy_library(const struct reproducer *reproducer, const char *folder)
{
    struct strings paths = list_directory(path_join(home()->sources, folder), "");

    FOR_EACH (path, &paths) {
        const char *name = path_join(folder, base_name(*path));

        /* These two are programs of their own. */
        if (regex_first("\\.[ch]$", name) && !regex_first("/(probe|tool)\\.c$", name))
            copy(reproducer, home()->sources, name);
    }
    free(paths.items);
}

bool uses_the_fuzzer(const char *program)
{
    return ends_with(program, "/c_fuzz") || ends_with(program, "/c_found");
}

void folder_copy_test(const struct reproducer *reproducer, const char *program)
{
    copy(reproducer, home()->sources, format("%s.c", program));
    copy(reproducer, home()->root, "config.h");
    copy_library(reproducer, "common");
    copy_library(reproducer, "support");
    if (uses_the_fuzzer(program))
        copy_library(reproducer, "support/fuzz");
}

static void add_section(struct text *text, const char *title, const char *body)
{
    struct strings lines = split(or_else(body, ""), "\n");

    if (lines.count > 0)
        text_add(text, "\n%s\n    %s\n", title, join(&lines, "\n    "));
    free(lines.items);
}

void folder_write_readme(const struct reproducer *reproducer, const struct run *run,
                         const struct result *result)
{
    const struct stack *stack = run_stack(run, result->transport);
    const struct detail *detail = detail_of(result);
    struct text text = {0};

    text_add(&text, "%s: %s\n%s\n", rc_outcome_names[result->outcome], result->id,
             reproducer->verdict);
    add_section(&text, "Expected and observed, in the suite", detail->worst.message);
    add_section(&text, "Backtrace", detail->worst.backtrace);
    add_section(&text, "Known as",
                detail->why.reason
                    ? format("%s\n%s", detail->why.reason, or_else(detail->why.link, ""))
                    : NULL);
    add_section(&text, "To build and run",
                format("%s %s\n%s", home()->mpicc, reproducer->build, reproducer->command));
    add_section(&text, "Its output", printable(format("%.4000s", reproducer->output)));
    add_section(&text, "Transport",
                format("%s: %s (%s)\n%" PRIu64 " ranks on %" PRIu64 " node%s, %s", stack->transport,
                       stack_headline(stack, result->flavour),
                       path_names[stack->carriers[result->flavour].path], stack->np, stack->nodes,
                       plural(stack->nodes), or_else(stack->arch, "?")));
    add_section(&text, "Library",
                format("%s\n%s", or_else(stack->library_path, ""), or_else(stack->library, "")));
    add_section(&text, "Environment", run->environment);
    add_section(&text, "Found by",
                format("rmacheck %s, %s\n%s%s", or_else(run->suite, "?"),
                       or_else(run->started, "?"),
                       result->pass == PASS_VALGRIND ? "under Valgrind " : "",
                       result->pass == PASS_VALGRIND ? or_else(stack->valgrind, "") : ""));
    folder_write(reproducer, "README.txt", text_finish(&text));
}
