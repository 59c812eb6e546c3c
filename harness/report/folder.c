#include "harness/report/folder.h"

#include "harness/base/files.h"
#include "harness/base/home.h"
#include "harness/report/reports.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

        /* support/program/tool.c is a program of its own. */
        if (regex_first("\\.([ch]|F90|inc)$", name) && !ends_with(name, "/tool.c"))
            copy(reproducer, home()->sources, name);
    }
    free(paths.items);
}

/* An RMA test's source is in a topic folder, one level below its program. */
static const char *source_of(const char *program)
{
    const char *folder = directory_of(program);
    struct strings topics = list_directory(path_join(home()->sources, folder), "");
    const char *source = format("%s.c", program);

    FOR_EACH (topic, &topics)
        if (path_exists(format("%s/%s.c", *topic, base_name(program))))
            source = format("%s/%s/%s.c", folder, base_name(*topic), base_name(program));
    free(topics.items);
    return source;
}

const char *folder_copy_test(const struct reproducer *reproducer, const char *program)
{
    static const char *const libraries[] = {"common",      "support/runtime", "support/model",
                                            "support/api", "support/program", "support/runner"};
    struct text sources = {0};

    copy(reproducer, home()->sources, source_of(program));
    copy(reproducer, home()->sources, "support/test.h");
    copy(reproducer, home()->root, "config.h");
    text_add(&sources, "%s", source_of(program));
    for (size_t i = 0; i < COUNT(libraries); i++) {
        copy_library(reproducer, libraries[i]);
        text_add(&sources, " %s/*.c", libraries[i]);
    }
    if (ends_with(program, "/c_fortran")) {
        copy_library(reproducer, "support/fortran");
        text_add(&sources, " support/fortran/*.c");
    }
    return text_finish(&sources);
}

static bool starts_path(const char *text, const char *at)
{
    return *at == '/' && !strchr("/* \n", at[1]) &&
           (at == text || strchr(" \t\n=:,'\"([", at[-1])) &&
           !regex_first("^/(dev|proc|sys)/", intern_part(at, strnlen(at, sizeof "/proc/")));
}

/* Cuts each absolute path down to its last part. A path ends at any of `ends`. */
static const char *without_paths(const char *text, const char *ends)
{
    struct text result = {0};

    for (const char *at = text; *at; at++) {
        if (starts_path(text, at))
            at = memrchr(at, '/', strcspn(at, ends));
        else
            text_add_bytes(&result, at, 1);
    }
    return text_finish(&result);
}

static const char *portable_command(const struct strings *words)
{
    struct strings portable = {0};

    FOR_EACH (word, words)
        PUSH(&portable, without_paths(*word, ":,"));
    const char *command = shell_join(&portable);
    free(portable.items);
    return command;
}

/* The compiler's bare name, since a report is read on other machines. */
static const char *compiler_name(void)
{
    struct strings words = {0};
    const char *name = NULL;

    shell_split(home()->mpicc, &words);
    FOR_EACH (word, &words)
        if (!name && !strchr(*word, '=') && !equal(*word, "env"))
            name = base_name(*word);
    free(words.items);
    return or_else(name, "mpicc");
}

/* Indented, so that Markdown takes nothing in it for markup. */
static void add_block(struct text *text, const char *title, const char *body)
{
    struct strings lines = split(without_paths(or_else(body, ""), " \t\n:,'\")]"), "\n");

    if (lines.count > 0)
        text_add(text, "\n%s\n\n    %s\n", title, join(&lines, "\n    "));
    free(lines.items);
}

/* A maintainer needs the library's configure options and compiler flags. The paths in them tell
 * only where it was built, and even their last parts may name a user, so each becomes "...". */
static const char *library_lines(const struct stack *stack)
{
    const char *library = or_else(stack->library, "");
    struct text text = {0};

    for (const char *at = library; *at;) {
        const bool follows_flag = at - library >= 2 && at[-2] == '-' && strchr("BIL", at[-1]);
        const bool is_path = starts_path(library, at) || (*at == '/' && follows_flag);
        text_add_bytes(&text, is_path ? "..." : at, is_path ? strlen("...") : 1);
        at += is_path ? strcspn(at, " \t\n'\"") : 1;
    }
    text_add(&text, "\n");
    return text_finish(&text);
}

static void add_versions(struct text *text, const struct reproducer *reproducer,
                         const struct run *run, const struct result *result)
{
    const struct stack *stack = run_stack(run, result->transport);

    add_block(text, "## Versions",
              format("%s%s%s\nrmacheck %s, %s", library_lines(stack),
                     reproducer->finding && stack->valgrind ? "Valgrind " : "",
                     reproducer->finding ? or_else(stack->valgrind, "") : "",
                     or_else(run->suite, "?"), or_else(run->started, "?")));
    add_block(text, "The transport:",
              format("%s: %s (%s)\n%d rank%s on %" PRIu64 " node%s, %s", stack->transport,
                     stack_headline(stack, result->flavour),
                     path_names[stack->carriers[result->flavour].path], reproducer->np,
                     plural((uint64_t)reproducer->np), stack->nodes, plural(stack->nodes),
                     or_else(stack->arch, "?")));
    add_block(text, "The environment:", run->environment);
}

static void add_observations(struct text *text, const struct reproducer *reproducer,
                             const struct stack *stack, const struct result *result)
{
    const struct diagnosis *diagnosis = diagnosis_of(result);
    const struct finding *finding = reproducer->finding;

    text_add(text, "\n## Expected and observed\n");
    if (reproducer->section)
        text_add(text, "\nThe promise is that of MPI 4.1, section %s.\n", reproducer->section);
    if (!rests_on_findings(result))
        add_block(text, "The reproducer gives:",
                  printable(format("%.4000s", or_else(reproducer->output, ""))));
    if (finding)
        add_block(text, format("%s reports:", or_else(stack->sanitizer, "Valgrind")),
                  format("%s\n%s", finding_headline(finding), or_else(finding->backtrace, "")));
    add_block(text, "The case of the suite gave:",
              format("%s\n%s", or_else(diagnosis->worst.message, ""),
                     finding ? "" : or_else(diagnosis->worst.backtrace, "")));
    if (diagnosis->why.reason)
        add_block(text, "It is known as:",
                  format("%s\n%s\n%s", diagnosis->why.reason, or_else(diagnosis->why.avoid, ""),
                         or_else(diagnosis->why.link, "")));
}

const char *folder_write_report(const struct reproducer *reproducer, const struct run *run,
                                const struct result *result)
{
    const struct stack *stack = run_stack(run, result->transport);
    const char *alias = path_join(reproducer->directory, "README.txt");
    struct text text = {0};

    text_add(&text, "# %s %s: %s in `%s`\n\n%s\n", stack->title, stack->version,
             rc_outcome_names[result->outcome], result->id, reproducer->verdict);
    add_observations(&text, reproducer, stack, result);
    add_block(&text, "## To build and run",
              format("%s %s\n%s", compiler_name(), reproducer->build,
                     portable_command(&reproducer->command)));
    add_versions(&text, reproducer, run, result);
    if (reproducer->source)
        text_add(&text, "\n## repro.c\n\n```c\n%s```\n", reproducer->source);
    folder_write(reproducer, "report.md", text_finish(&text));
    /* Scripts know the report by this name too. */
    unlink(alias);
    if (symlink("report.md", alias) != 0)
        die(STATUS_UNTRUSTED, "cannot write %s: %s", alias, strerror(errno));
    return path_join(reproducer->directory, "report.md");
}
