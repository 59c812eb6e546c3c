/* Works on programs for the harness, which cannot link MPI. It never starts MPI. */
#include "support/fuzz/input.h"
#include "support/fuzz/traits.h"
#include "support/record.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static struct fz_input steering;

static void print(const struct fz_program *program)
{
    char text[FZ_MAX_TEXT];

    fz_print(program, text);
    puts(text);
}

/* Shrinking must not slide from a new failure to a known one. */
static void print_unless_avoided(const struct fz_program *program)
{
    struct fz_program steered = *program;

    if (!fz_steer(&steering, &steered))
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

static int check_legality(uint64_t first, uint64_t count)
{
    for (uint64_t number = first; number < first + count; number++) {
        const struct fz_program program = fz_generate(number);

        if (fz_broken_rule(&program))
            return printf("program %" PRIu64 " has %s\n", number, fz_broken_rule(&program)) != 0;
    }
    return printf("%" PRIu64 " programs are legal\n", count) < 0;
}

static bool is_command(int argc, char **argv, const char *name, int operands)
{
    return argc == operands + 2 && strcmp(argv[1], name) == 0;
}

int main(int argc, char **argv)
{
    static struct rc_traits id;
    static struct rc_traits traits;
    struct fz_program program;

    if (is_command(argc, argv, "generate", 3)) {
        steering = fz_input_read(argv[4]);
        fz_input_program(&steering, strtoull(argv[2], NULL, 10),
                         (unsigned)strtoul(argv[3], NULL, 10), &program);
        print(&program);
    } else if (is_command(argc, argv, "reduce", 2)) {
        steering = fz_input_read(argv[3]);
        program = parse(argv[2]);
        fz_name(&program, &id, &traits);
        puts(id.text);
        puts(traits.text);
        fz_reduce(&program, print_unless_avoided);
    } else if (is_command(argc, argv, "traits", 1)) {
        program = parse(argv[2]);
        fz_describe(&program, &traits);
        puts(traits.text);
    } else if (is_command(argc, argv, "source", 2)) {
        program = parse(argv[2]);
        fz_write_source(&program, argv[3], stdout);
    } else if (is_command(argc, argv, "from-case", 1)) {
        fz_from_case(argv[2], print);
    } else if (is_command(argc, argv, "legal", 2)) {
        return check_legality(strtoull(argv[2], NULL, 10), strtoull(argv[3], NULL, 10));
    } else {
        rc_die("takes one of: generate NUMBER RANKS INPUT; reduce PROGRAM INPUT; "
               "traits PROGRAM; source PROGRAM CHECK; from-case ID; legal FIRST "
               "COUNT");
    }
    return fflush(stdout) != 0;
}
