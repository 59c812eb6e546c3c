/* The harness cannot link MPI, which the code for programs needs. It runs this tool instead, to
 * generate, shrink and print programs. The tool never starts MPI. */
#include "common/traits.h"
#include "support/program/recording.h"
#include "support/program/traits.h"
#include "support/runner/catalog.h"
#include "support/runtime/record.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static struct fz_input steering;
static bool must_meet_keep_line;

static void print(const struct fz_program *program)
{
    static char text[FZ_MAX_TEXT];

    fz_print(program, text);
    puts(text);
}

/* Whether the program meets one of the input's "keep" lines. */
static bool meets_keep_line(const struct fz_program *program)
{
    static struct rc_traits traits;

    fz_describe(program, &traits);
    for (const char *line = NULL; (line = fz_input_next(&steering, "keep", line));)
        if (rc_condition_holds(line, traits.text))
            return true;
    return false;
}

/* A simpler program may fail because of another bug, so one that meets a known trigger is not
 * offered. */
static void print_unless_avoided(const struct fz_program *program)
{
    struct fz_program steered = *program;

    if (!fz_steer(&steering, &steered) && (!must_meet_keep_line || meets_keep_line(program)))
        print(program);
}

static struct fz_program parse(const char *text)
{
    struct fz_program program;
    const char *problem = fz_parse(text, &program);

    if (problem)
        rc_die("the program has %s", problem);
    return program;
}

/* Steering can take any step out, and what is left has to be legal too. */
static const char *rule_broken_by(struct fz_program program, uint64_t number)
{
    if (fz_broken_rule(&program) || program.step_count == 0)
        return fz_broken_rule(&program);
    fz_remove_step(&program, (unsigned)(number % program.step_count));
    fz_remove_epoch(&program, (unsigned)(number % program.epoch_count));
    fz_remove_conflicts(&program);
    return fz_broken_rule(&program);
}

static int check_legality(uint64_t first, uint64_t count)
{
    enum { CONTEXT_EVERY = 16 };

    for (uint64_t number = first; number < first + count; number++) {
        const struct fz_program program = fz_generate(number);
        const char *rule = fz_broken_rule(&program);

        if (!rule && number % CONTEXT_EVERY == 0)
            rule = rule_broken_by(fz_generate_context(number, number / CONTEXT_EVERY % 2),
                                  number / CONTEXT_EVERY);
        if (rule)
            return printf("program %" PRIu64 " has %s\n", number, rule) != 0;
    }
    return printf("%" PRIu64 " programs are legal\n", count) < 0;
}

static void print_reductions(const char *text, bool keep_calls)
{
    static struct rc_traits id;
    static struct rc_traits trigger;
    const struct fz_program program = parse(text);

    fz_name(&program, &id, &trigger);
    puts(id.text);
    puts(trigger.text);
    must_meet_keep_line = meets_keep_line(&program);
    fz_reduce(&program, keep_calls, print_unless_avoided);
}

static unsigned ranks_in(const char *text)
{
    const unsigned long ranks = strtoul(text, NULL, 10);

    if (ranks == 0)
        rc_die("%s is no number of ranks", text);
    return ranks < FZ_MAX_RANKS ? (unsigned)ranks : FZ_MAX_RANKS;
}

static void print_replays(const char *directory)
{
    struct fz_recording recording = fz_recording_read(directory);

    fz_print_replays(&recording, &steering);
    fz_recording_free(&recording);
}

/* Prints nothing unless the case is itself a program. */
static void print_program_of(const char *id)
{
    struct rc_entry entry;

    if (rc_catalog_find(id, &entry) && rc_entry_case(&entry).program)
        puts(rc_entry_case(&entry).program->text);
}

static void print_section(const char *id)
{
    struct rc_entry entry;

    if (rc_catalog_find(id, &entry) && entry.claim->section)
        puts(entry.claim->section);
}

static bool is_command(int argc, char **argv, const char *name, int operands)
{
    return argc == operands + 2 && strcmp(argv[1], name) == 0;
}

int main(int argc, char **argv)
{
    static struct rc_traits traits;
    struct fz_program program;

    if (is_command(argc, argv, "generate", 3)) {
        steering = fz_input_read(argv[4]);
        fz_input_program(&steering, argv[2], ranks_in(argv[3]), &program);
        print(&program);
    } else if (is_command(argc, argv, "reduce", 2) || is_command(argc, argv, "trim", 2)) {
        steering = fz_input_read(argv[3]);
        print_reductions(argv[2], strcmp(argv[1], "trim") == 0);
    } else if (is_command(argc, argv, "traits", 1)) {
        program = parse(argv[2]);
        fz_describe(&program, &traits);
        puts(traits.text);
    } else if (is_command(argc, argv, "source", 2)) {
        program = parse(argv[2]);
        fz_write_source(&program, argv[3], stdout);
    } else if (is_command(argc, argv, "replays", 2)) {
        steering = fz_input_read(argv[3]);
        print_replays(argv[2]);
    } else if (is_command(argc, argv, "program-of", 1)) {
        print_program_of(argv[2]);
    } else if (is_command(argc, argv, "section", 1)) {
        print_section(argv[2]);
    } else if (is_command(argc, argv, "legal", 2)) {
        return check_legality(strtoull(argv[2], NULL, 10), strtoull(argv[3], NULL, 10));
    } else {
        rc_die("takes one of: generate [SERIES/]NUMBER RANKS INPUT; reduce|trim PROGRAM INPUT; "
               "traits PROGRAM; source PROGRAM CHECK; replays DIRECTORY INPUT; program-of ID; "
               "section ID; legal FIRST COUNT");
    }
    return fflush(stdout) != 0;
}
