#include "harness/base/files.h"
#include "harness/base/home.h"
#include "harness/base/process.h"
#include "harness/commands/commands.h"
#include "harness/commands/expectations.h"
#include "harness/commands/stored.h"
#include "harness/detect/library.h"
#include "harness/fuzz/fuzz_batch.h"
#include "harness/fuzz/minimise.h"
#include "harness/job/programs.h"
#include "harness/launch/command.h"
#include "harness/memory/triage.h"
#include "harness/report/folder.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Some failures are races. */
enum { ATTEMPTS = 5, ATTEMPTS_UNDER_VALGRIND = 2 };

struct subject {
    const struct run *run;
    const struct result *result;
    struct test_case each;
    const struct finding *finding; /* that the result rests on, or NULL */
    struct finding shown;          /* by the reproducer */
    struct site site;
    struct reproducer reproducer;
    const char *scratch; /* for logs and the executable, which do not belong in a report */
    int launches;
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

/* The case's worst finding. The run keeps a backtrace for only one of the findings with the same
 * signature, so that may have to come from another case. */
static const struct finding *find_finding(const struct run *run, const struct result *result)
{
    static struct finding found;

    FOR_EACH (finding, &run->findings) {
        if (!equal(finding->id, result->id) || !equal(finding->transport, result->transport))
            continue;
        if (!found.id || finding->verdict > found.verdict ||
            (finding->verdict == found.verdict && compare_findings(finding, &found) < 0))
            found = *finding;
    }
    FOR_EACH (finding, &run->findings)
        if (found.id && equal(finding_signature(finding), finding_signature(&found)))
            found.backtrace = or_else(found.backtrace, finding->backtrace);
    return found.id ? &found : NULL;
}

/* A result has neither its case's ranks nor, if it rests on findings, its traits. */
static struct test_case case_of(const char *path, const struct result *result)
{
    struct run observed = stored_observations(path);
    const struct test_case each = case_as_run(&observed, result->transport, result->id);

    run_free(&observed);
    return each;
}

/* Only a failed check records its section of the standard. For a crash, a hang or an older run,
 * the tool looks it up, though it knows only the tests that it is linked with. */
static const char *section_of(const struct result *result)
{
    const char *recorded = diagnosis_of(result)->worst.section;

    if (recorded)
        return recorded;
    const char *line =
        ask_tool("section", starts_with(result->id, "c_fuzz/") ? "c_fuzz/0" : result->id, NULL);
    return or_else(intern_part(line, strcspn(line, "\n")), NULL);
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
static struct site site_of(const struct subject *s, const struct options *options)
{
    const struct stack *stack = run_stack(s->run, s->result->transport);
    const bool valgrind = s->result->pass == PASS_VALGRIND ||
                          (s->result->outcome == OUTCOME_LEAK && find_program(home()->valgrind));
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
    if (s->each.ranks > 0) {
        site.stored_prefix = command_prefix(&site, NULL, (int)s->each.ranks, false);
        site.np = (int)s->each.ranks;
        free(prefix.items);
    }
    site.local = site.local && stack->nodes == 1;
    site.timeout_given = true;
    return site;
}

/* Shrinking must not drift to another bug. The entries tell bugs apart, so they are loaded even if
 * the run was judged without them. */
static struct rules rules_of(const struct run *run, const struct stack *stack)
{
    struct sources sources = sources_from(&(struct options){0});

    sources_add_stored(&sources, run);
    const struct entries entries = sources_load(&sources, stack);
    free(sources.users.items);
    return rules_for(entries, stack);
}

static struct minimal_program minimal_program_of(struct subject *s)
{
    struct run scratch = {.directory = s->scratch};
    struct job job = {&s->site, &(struct transport){0}, .run = &scratch,
                      .stack = *run_stack(s->run, s->result->transport)};

    job.stack.np = (uint64_t)s->site.np;
    job.rules = rules_of(s->run, &job.stack);
    const struct minimal_program found = minimise(&job, s->run, s->result, &s->each,
                                                  rests_on_findings(s->result) ? s->finding : NULL);
    job_free(&job);
    return found;
}

static void write_single_file(struct subject *s, const char *program, const char *check)
{
    s->reproducer.source = ask_tool("source", program, check, NULL);
    folder_write(&s->reproducer, "repro.c", s->reproducer.source);
    s->reproducer.build = "-g -o repro repro.c";
    s->reproducer.arguments = "";
    s->reproducer.np = (int)strtol(program + strlen("ranks="), NULL, 10);
}

static void write_test(struct subject *s)
{
    const char *test = test_of(s->result->id);
    const char *program = program_of(s->result->id);
    const char *text = diagnosis_of(s->result)->program;

    s->reproducer.source = NULL;
    if (text)
        folder_write(&s->reproducer, "input.txt", format("program %s\n", text));
    const bool has_fortran = equal(test, "c_fortran");
    const char *sources = folder_copy_test(&s->reproducer, program);
    s->reproducer.build = format("-g -D_GNU_SOURCE -I. -o repro %s -pthread -rdynamic -ldl%s",
                                 sources, equal(test, "c_libfabric") ? " -lfabric" : "");
    if (has_fortran && home()->mpifc)
        s->reproducer.build = format("-g -D_GNU_SOURCE -I. -c %s && %s -o "
                                     "repro *.o -pthread -rdynamic -ldl && rm -f *.o *.mod",
                                     sources, home()->mpifc);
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

/* If the run saw the heap grow but has no finding for it, then any leak counts that has a block for
 * most rounds of the reproducer. */
static bool is_the_finding(const struct subject *s, const struct finding *finding)
{
    enum { MOST_ROUNDS_BLOCKS = 100 };

    if (s->finding)
        return findings_alike(s->finding, finding);
    return is_leak_kind(finding->kind) && finding->growth_class != GROWTH_ONE_TIME &&
           finding->blocks >= MOST_ROUNDS_BLOCKS;
}

static bool take_finding(struct subject *s, const struct launch *launch)
{
    struct triage triage = {.mpi = run_stack(s->run, s->result->transport)->mpi};

    s->shown = (struct finding){0};
    triage_read_launch(&triage, launch->directory, launch->np);
    FOR_EACH (finding, &triage.findings)
        if (is_the_finding(s, finding) && (!s->shown.kind || finding->bytes > s->shown.bytes))
            s->shown = *finding;
    triage_free(&triage);
    if (s->shown.kind)
        s->reproducer.finding = &s->shown;
    return s->shown.kind != NULL;
}

/* Where no guard bytes catch it, an overrun of the heap shows as a crash. */
static bool may_crash(const struct result *result)
{
    return result->outcome == OUTCOME_CRASH ||
           rc_check_kind(diagnosis_of(result)->worst.check) == CHECK_OVERRUN;
}

/* The exit status cannot tell a failed check from an abort. Both kinds of reproducer, the single
 * file and the copy of a test, report a failed check in TAP. */
static bool has_failed_check(const struct launch *launch)
{
    return regex_first("^not ok", text_view(&launch->output)) != NULL;
}

static bool fails_as_before(struct subject *s, const struct launch *launch)
{
    if (rests_on_findings(s->result))
        return take_finding(s, launch);
    if (s->result->outcome == OUTCOME_HANG || launch->ending != ENDED_BY_ITSELF)
        return s->result->outcome == OUTCOME_HANG && launch->ending == ENDED_STALLED;
    if ((s->result->outcome == OUTCOME_WRONG && !may_crash(s->result)) ||
        s->result->outcome == OUTCOME_LEAK)
        return has_failed_check(launch);
    return launch->status != 0 && launch->status != STATUS_ABSENT;
}

static struct launch run_reproducer(struct subject *s, bool valgrind)
{
    struct launch launch = {&s->site,
                            .directory = format("%s/attempt-%d", s->scratch, s->launches++),
                            .np = s->reproducer.np, .valgrind = valgrind, .without_stream = true};

    shell_split(format("./repro%s", s->reproducer.arguments), &launch.program);
    launch_run(&launch);
    return launch;
}

/* A native run shows only that the heap grows. Valgrind can show where the blocks come from, unless
 * the library frees them all at the end. */
static void find_stack_of_growth(struct subject *s)
{
    struct launch launch = run_reproducer(s, true);

    take_finding(s, &launch);
    launch_free(&launch);
}

static void write_command(struct subject *s, bool valgrind)
{
    struct reproducer *r = &s->reproducer;

    free(r->command.items);
    r->command = command_prefix(&s->site, NULL, r->np, false);
    if (valgrind)
        command_add_valgrind(&r->command, &s->site, NULL);
    shell_split(format("./repro%s", r->arguments), &r->command);
}

static bool confirm(struct subject *s)
{
    struct reproducer *r = &s->reproducer;
    const bool valgrind = s->result->pass == PASS_VALGRIND;
    const int attempts = valgrind ? ATTEMPTS_UNDER_VALGRIND : ATTEMPTS;
    bool failed = false;

    write_command(s, valgrind);
    build(s);
    for (int attempt = 0; attempt < attempts && !failed && !interrupted(); attempt++) {
        struct launch launch = run_reproducer(s, valgrind);

        failed = fails_as_before(s, &launch);
        r->output = launch.ending == ENDED_STALLED ? launch_ending(&launch)
                                                   : intern(text_view(&launch.output));
        launch_free(&launch);
    }
    if (failed && !valgrind && s->site.valgrind)
        find_stack_of_growth(s);
    r->verdict =
        !failed
            ? format("NOT CONFIRMED: the reproducer did not fail like that in %d runs.", attempts)
        : rests_on_findings(s->result)
            ? format("The reproducer was built and run, and %s finds the same in it.",
                     or_else(s->site.library.sanitizer, "Valgrind"))
            : "The reproducer was built and run, and fails.";
    unlink("repro");
    return failed;
}

static bool confirm_single_file(struct subject *s, const char *program, const char *check)
{
    if (!program || interrupted())
        return false;
    write_single_file(s, program, check);
    return confirm(s);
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

    struct run run = stored_results(options->operands.items[0]);
    struct subject s = {
        &run, .result = find_failure(&run, options->operands.items[1], &options->transports)};

    run.directory = absolute_path(run.directory);
    if (rests_on_findings(s.result) || s.result->outcome == OUTCOME_LEAK)
        s.reproducer.finding = s.finding = find_finding(&run, s.result);
    s.each = case_of(options->operands.items[0], s.result);
    s.each.program = program_of(s.result->id);
    s.site = site_of(&s, options);
    s.reproducer.section = section_of(s.result);
    s.reproducer.directory = make_folder(options, &s);
    s.scratch = path_join(s.reproducer.directory, ".logs");
    if (chdir(s.reproducer.directory) != 0)
        die(STATUS_UNTRUSTED, "cannot enter %s", s.reproducer.directory);
    catch_interrupts();

    const struct minimal_program found = minimal_program_of(&s);
    bool confirmed = confirm_single_file(&s, found.program, found.check);

    /* The shrunk program does just enough damage to crash the interpreter. As a C file it has
     * another heap and may survive, so the unshrunk program is tried too. */
    if (!confirmed && may_crash(s.result) && !equal(found.unshrunk, found.program))
        confirmed = confirm_single_file(&s, found.unshrunk, found.check);
    if (!confirmed && !interrupted()) {
        unlink("repro.c");
        write_test(&s);
        confirmed = confirm(&s);
    }
    remove_tree(s.scratch);
    if (interrupted())
        return STATUS_UNTRUSTED;
    printf("%s\n%s\n", s.reproducer.verdict, folder_write_report(&s.reproducer, &run, s.result));
    return confirmed ? STATUS_OK : STATUS_NEW_FAILURE;
}
