#include "harness/base/files.h"
#include "harness/base/home.h"
#include "harness/base/process.h"
#include "harness/commands/commands.h"
#include "harness/commands/stored.h"
#include "harness/detect/library.h"
#include "harness/drive/shrink.h"
#include "harness/drive/steering.h"
#include "harness/launch/command.h"
#include "harness/memory/triage.h"
#include "harness/report/folder.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Some failures are races. */
enum { ATTEMPTS = 5 };

struct subject {
    const struct run *run;
    const struct result *result;
    struct site site;
    struct reproducer reproducer;
    const char *scratch; /* for logs and the executable, which do not belong in a report */
};

/* Relative to the home directory; NULL if the id is not that of a test. */
static const char *program_of(const char *id)
{
    static const char *const folders[] = {"onesided", "init_finalize"};

    for (size_t i = 0; i < COUNT(folders); i++)
        if (find_program(format("%s/%s/%s", home()->root, folders[i], test_of(id))))
            return format("%s/%s", folders[i], test_of(id));
    return NULL;
}

static const struct result *find_failure(const struct run *run, const char *id,
                                         const struct strings *transports)
{
    const struct result *found = NULL;
    bool exists = false;

    FOR_EACH (result, &run->results) {
        if (!equal(result->id, id) ||
            (transports->count > 0 && !contains(transports, result->transport)))
            continue;
        exists = true;
        if (rc_is_failure(result->outcome) && (!found || result->verdict > found->verdict))
            found = result;
    }
    if (!found)
        die(STATUS_USAGE,
            exists ? "%s did not fail in %s" : "there is no case %s in %s; give one whole id",
            printable(id), run->directory);
    if (!program_of(id))
        die(STATUS_USAGE, "%s is not one case of the suite; its command is in the report",
            printable(id));
    return found;
}

/* The stored command is used as it is, so that the transport is the run's and not today's. */
static struct site site_of(const struct stack *stack, const struct options *options, bool valgrind)
{
    struct strings prefix = {0};

    if (!shell_split(or_else(stack->command, ""), &prefix) || prefix.count == 0)
        die(STATUS_USAGE, "the run does not record its launcher");

    const struct library library = library_detect(NULL);
    struct site site = site_find(&(struct site_request){.mpiexec = prefix.items[0],
                                                        .timeout = options->site.timeout,
                                                        .np = (int)stack->np,
                                                        .no_valgrind = !valgrind},
                                 &library);

    site.stored_prefix = prefix;
    site.local = site.local && stack->nodes == 1;
    site.timeout_given = true;
    return site;
}

/* Returns false unless the failure can be put as a generated program. */
static bool write_single_file(struct subject *s)
{
    const struct result *result = s->result;
    const char *program = detail_of(result)->program;
    struct run scratch = {.directory = s->scratch};
    struct job job = {&s->site, &(struct transport){0}, .run = &scratch,
                      .stack = *run_stack(s->run, result->transport)};
    const char *check = detail_of(result)->worst.check;
    struct shrunk shrunk = {0};

    if (result->pass == PASS_VALGRIND || result->outcome == OUTCOME_LEAK)
        return false;
    if (!program) {
        const struct strings programs = split(
            starts_with(result->id, "c_fuzz/")
                ? ask_tool("generate", result->id + strlen("c_fuzz/"), format("%d", s->site.np),
                           or_else(regex_first("--input '?(.*input\\.txt)",
                                               or_else(detail_of(result)->again, "")),
                                   "/dev/null"),
                           NULL)
                : ask_tool("from-case", result->id, NULL),
            "\n");

        if (!shrink(&job, &programs, &detail_of(result)->worst, "/dev/null", &shrunk))
            return false;
        program = shrunk.seen.account->program;
        check = main_failure(&shrunk.seen)->check;
    }
    folder_write(&s->reproducer, "repro.c", ask_tool("source", program, or_else(check, ""), NULL));
    s->reproducer.build = "-o repro repro.c";
    s->reproducer.arguments = "";
    s->reproducer.np = (int)strtol(program + strlen("ranks="), NULL, 10);
    return true;
}

static void write_test(struct subject *s)
{
    const char *test = test_of(s->result->id);
    const char *program = program_of(s->result->id);
    const char *text = detail_of(s->result)->program;
    folder_copy_test(&s->reproducer, program);
    if (text)
        folder_write(&s->reproducer, "input.txt", format("program %s\n", text));
    s->reproducer.build = format(
        "-g -D_GNU_SOURCE -I. -o repro %s.c common/*.c support/*.c%s -pthread -rdynamic -ldl%s",
        program, uses_the_fuzzer(program) ? " support/fuzz/*.c" : "",
        equal(test, "c_libfabric") ? " -lfabric" : "");
    s->reproducer.arguments = text ? " --input input.txt --case c_fuzz/0"
                                   : format(" --case %s%s", shell_quote(s->result->id),
                                            equal(s->run->level, "full") ? " --level full" : "");
    s->reproducer.np = s->site.np;
}

static void build(const struct subject *s)
{
    const char *words[] = {"sh", "-c", format("%s %s", home()->mpicc, s->reproducer.build)};
    const char *output = NULL;

    if (!process_capture(&(struct strings){words, COUNT(words), COUNT(words)}, NULL, &output))
        die(STATUS_UNTRUSTED, "the reproducer in %s does not build: %s\n%.2000s",
            s->reproducer.directory, words[2], printable(output));
}

static bool shows_the_finding(const struct subject *s, const struct launch *launch)
{
    struct triage triage = {.mpi = run_stack(s->run, s->result->transport)->mpi};
    bool shown = false;

    triage_read_launch(&triage, launch->directory, launch->np);
    FOR_EACH (old, &s->run->findings)
        FOR_EACH (new, &triage.findings)
            shown = shown || (old->id == s->result->id && old->verdict == s->result->verdict &&
                              equal(old->kind, new->kind) && equal(old->frames, new->frames));
    triage_free(&triage);
    return shown;
}

static bool fails_as_before(const struct subject *s, const struct launch *launch)
{
    if (rests_on_findings(s->result))
        return shows_the_finding(s, launch);
    if (s->result->outcome == OUTCOME_HANG || launch->ending != ENDED_BY_ITSELF)
        return s->result->outcome == OUTCOME_HANG && launch->ending == ENDED_STALLED;
    if (s->result->outcome == OUTCOME_WRONG || s->result->outcome == OUTCOME_LEAK)
        return regex_first("^not ok|: expected .*, found |was overwritten",
                           text_view(&launch->output)) != NULL;
    return launch->status != 0 && launch->status != STATUS_ABSENT;
}

static bool confirm(struct subject *s)
{
    struct reproducer *r = &s->reproducer;
    struct strings words = command_prefix(&s->site, NULL, r->np, false);
    bool failed = false;

    if (s->result->pass == PASS_VALGRIND)
        command_add_valgrind(&words, &s->site, NULL);
    r->command = format("%s ./repro%s", shell_join(&words), r->arguments);
    build(s);
    for (int attempt = 0; attempt < ATTEMPTS && !failed && !interrupted(); attempt++) {
        struct launch launch = {&s->site, .directory = format("%s/attempt-%d", s->scratch, attempt),
                                .np = r->np, .valgrind = s->result->pass == PASS_VALGRIND,
                                .foreign = true};

        shell_split(format("./repro%s", r->arguments), &launch.program);
        launch_run(&launch);
        failed = fails_as_before(s, &launch);
        r->output = launch.ending == ENDED_STALLED ? launch_ending(&launch)
                                                   : intern(text_view(&launch.output));
        launch_free(&launch);
    }
    r->verdict = failed ? "The reproducer was built and run, and fails."
                        : format("NOT CONFIRMED: the reproducer did not fail like that in %d runs.",
                                 ATTEMPTS);
    unlink("repro");
    free(words.items);
    return failed;
}

static const char *make_folder(const struct options *options, const struct subject *s)
{
    struct text name = {0};

    text_add(&name, "%s-%.150s", s->result->transport, s->result->id);
    FOR_EACH (c, &name)
        *c = isalnum((unsigned char)*c) || *c == '_' ? *c : '-';

    const char *usual = format("%s/repro/%s", s->run->directory, text_finish(&name));

    if (options->out && list_directory(options->out, "").count > 0)
        die(STATUS_USAGE, "--out %s is not empty", options->out);
    make_directories(or_else(options->out, usual));
    return absolute_path(or_else(options->out, usual));
}

enum status command_repro(struct options *options)
{
    if (options->operands.count != 2)
        die(STATUS_USAGE, "repro needs a run directory and a case id");

    const struct run run = stored_results(options->operands.items[0]);
    struct subject s = {
        &run, .result = find_failure(&run, options->operands.items[1], &options->transports)};

    s.site =
        site_of(run_stack(&run, s.result->transport), options, s.result->pass == PASS_VALGRIND);
    s.reproducer.directory = make_folder(options, &s);
    s.scratch = path_join(s.reproducer.directory, ".logs");
    if (chdir(s.reproducer.directory) != 0)
        die(STATUS_UNTRUSTED, "cannot enter %s", s.reproducer.directory);
    catch_interrupts();

    const bool is_single = write_single_file(&s);
    bool confirmed = is_single && confirm(&s);

    if (!confirmed && !interrupted()) {
        unlink("repro.c");
        write_test(&s);
        confirmed = confirm(&s);
    }
    remove_tree(s.scratch);
    if (interrupted())
        return STATUS_UNTRUSTED;
    folder_write_readme(&s.reproducer, &run, s.result);
    printf("%s\n%s\n", s.reproducer.verdict, path_join(s.reproducer.directory, "README.txt"));
    return confirmed ? STATUS_OK : STATUS_NEW_FAILURE;
}
