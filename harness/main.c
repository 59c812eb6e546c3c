#include "config.h"

#include "harness/base/spelling.h"
#include "harness/commands/commands.h"
#include "harness/launch/sanitizer.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct command {
    const char *name;
    enum command_bit bit;
    enum status (*run)(struct options *options);
    const char *operands;
    const char *summary;
} commands[] = {
    {"run", FOR_RUN, command_run, "[PATTERN...]", "run the suite, or the cases that match"},
    {"check", FOR_CHECK, command_check, "[-- RUN_ARG...]",
     "for make check: a run of its own for each transport"},
    {"exec", FOR_EXEC, command_exec, "PROGRAM [ARG...]",
     "run any program, and judge it the same way"},
    {"advise", FOR_ADVISE, command_advise, "[PROGRAM [ARG...]]",
     "which transport and settings to use, for that program or for the site"},
    {"fuzz", FOR_FUZZ, command_fuzz, "", "run generated programs, and shrink those that fail"},
    {"repro", FOR_REPRO, command_repro, "RUN_DIR CASE", "write a folder to attach to a bug report"},
    {"transports", FOR_TRANSPORTS, command_transports, "", "probe which transports work here"},
    {"list", FOR_LIST, command_list, "[PATTERN...]", "print case ids"},
    {"bugs", FOR_BUGS, command_bugs, "[NAME...]",
     "the known bugs of this library, each with a workaround"},
    {"judge", FOR_JUDGE, command_judge, "RUN_DIR", "judge a stored run again, without MPI"},
    {"audit", FOR_AUDIT, command_audit, "RUN_DIR...",
     "list entries that are wider than their bugs"},
    {"accept", FOR_ACCEPT, command_accept, "RUN_DIR", "write what a run found into expected files"},
    {"diff", FOR_DIFF, command_diff, "OLD_RUN NEW_RUN",
     "what changed between two runs; or the bugs of two libraries"},
    {"report", FOR_REPORT, command_report, "RUN_DIR...",
     "make the reports again; merge shards; show history"},
    {"leaks", FOR_LEAKS, command_leaks, "FILE...",
     "triage Valgrind logs, XML or text; - is standard input"},
};

static void print_usage(FILE *file)
{
    fputs("usage: rmacheck COMMAND [OPTIONS] ...\n\n", file);
    for (size_t i = 0; i < COUNT(commands); i++)
        fprintf(file, "  %-10s %-18s %s\n", commands[i].name, commands[i].operands,
                commands[i].summary);
    fputs("\n\"rmacheck COMMAND --help\" lists its options.\n"
          "Exit status: 0 as expected; 1 something new failed; 2 bad usage or input; 77 the "
          "transport is\n"
          "absent here; 99 the run could not be carried out or trusted.\n",
          file);
}

/* Were one of them closed, the next file to be opened would take its place and get the output. */
static void open_standard_descriptors(void)
{
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            _exit(STATUS_UNTRUSTED);
}

static enum status run_command(const struct command *command, int count, char **arguments)
{
    struct strings words = {0};

    for (int i = 0; i < count; i++)
        PUSH(&words, intern(arguments[i]));
    struct options options = options_parse(command->bit, &words);
    if (options.help) {
        printf("usage: rmacheck %s [OPTIONS] %s\n%s\n\n", command->name, command->operands,
               command->summary);
        options_print(command->bit);
        return STATUS_OK;
    }
    if (options.bisect)
        statuses_are_for_bisecting();
    const enum status status = outward_status(command->run(&options));
    /* A run's results are in its directory; for the other commands, the output is the result. */
    if (!(command->bit & (FOR_RUN | FOR_CHECK | FOR_EXEC | FOR_FUZZ)) &&
        (fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE)
        die(STATUS_UNTRUSTED, "cannot write the output: %s", strerror(errno));
    return status;
}

static _Noreturn void refuse_command(const char *word)
{
    struct strings names = {0};

    for (size_t i = 0; i < COUNT(commands); i++)
        PUSH(&names, commands[i].name);
    die(STATUS_USAGE, "unknown command \"%s\"%s; \"rmacheck --help\" lists them", printable(word),
        *word == '-' || starts_with(word, "c_")
            ? " (a command comes first, as in \"rmacheck run ...\")"
        : strchr(word, '/') ? " (for a program of your own, use \"rmacheck exec PROGRAM\")"
                            : did_you_mean(word, &names));
}

int main(int argc, char **argv)
{
    open_standard_descriptors();
    signal(SIGCHLD, SIG_DFL);
    signal(SIGXFSZ, SIG_IGN);
    sanitizer_skip_leak_checks();
    if (argc < 2) {
        print_usage(stderr);
        return STATUS_USAGE;
    }
    if (equal(argv[1], "--version"))
        return puts("rmacheck " PACKAGE_VERSION) < 0;
    if (equal(argv[1], "--help") || equal(argv[1], "-h") || equal(argv[1], "help")) {
        print_usage(stdout);
        return STATUS_OK;
    }
    for (size_t i = 0; i < COUNT(commands); i++)
        if (equal(argv[1], commands[i].name))
            return (int)run_command(&commands[i], argc - 2, argv + 2);
    refuse_command(argv[1]);
}
