#include "harness/exec/user_program.h"

#include "harness/base/files.h"
#include "harness/base/home.h"
#include "harness/base/process.h"
#include "harness/exec/call_records.h"
#include "harness/exec/feed.h"
#include "harness/exec/replay.h"
#include "harness/job/programs.h"
#include "harness/job/self_reports.h"
#include "harness/launch/sanitizer.h"
#include "harness/memory/mpich_debug.h"
#include "harness/memory/triage.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The program may be a script, or a tool such as numactl, that starts the real one. */
static const char follow_children[] = "--trace-children=yes";

static const char *id_for(const char *program)
{
    struct text id = {0};

    text_add(&id, "%.200s", lower_case(base_name(program)));
    FOR_EACH (c, &id)
        if (!isalnum((unsigned char)*c) && !strchr("._-", *c))
            *c = '_';
    return format("exec/%s", text_finish(&id));
}

static const char *command_for(const struct job *job, const struct strings *program, bool valgrind)
{
    struct strings words = {0};

    if (valgrind) {
        command_add_valgrind(&words, job->site, NULL);
        PUSH(&words, follow_children);
    }
    add_all(&words, program);
    const char *command =
        format("%s%s%s", job->stack.command, *job->stack.command ? " " : "", shell_join(&words));
    free(words.items);
    return command;
}

/* A library's own threads, and plug-ins that it has unloaded, are part of its start-up. That leaves
 * up to a few dozen blocks from one place, where a leak would leave one for each call. */
static bool is_setup(const struct finding *finding)
{
    enum { MOST_BLOCKS = 64 };

    return (finding->phase == PHASE_THREAD || finding->phase == PHASE_UNKNOWN) &&
           is_leak_kind(finding->kind) && !equal(finding->owner, "program") &&
           finding->blocks < MOST_BLOCKS;
}

static void add_findings(struct job *job, const struct observation *seen, struct findings *findings)
{
    FOR_EACH (finding, findings) {
        finding->id = seen->id;
        finding->transport = seen->transport;
        finding->again = seen->details->again;
        finding->log = seen->details->log;
    }
    job_add_findings(job, findings);
}

static struct user_program user_program_of(const struct trace *trace, const char *executable,
                                           const struct findings *mistakes)
{
    struct user_program user = {executable, .objects_counted = trace->files.count > 0,
                                .accesses_checked = makes_rma_calls(trace)};

    FOR_EACH (file, &trace->files)
        *table_at(&user.ranks, format("%d", file->header.pid)) = 1;
    FOR_EACH (mistake, mistakes)
        user.accesses_checked = user.accesses_checked && is_leak_kind(mistake->kind);
    return user;
}

/* A buffer that the layer found too small explains what the library then did to it. */
static bool has_bad_buffer(const struct findings *findings)
{
    FOR_EACH (finding, findings)
        if (equal(finding->kind, "client-check"))
            return true;
    return false;
}

static void warn_of_hidden_mpi(const struct findings *findings)
{
    FOR_EACH (finding, findings) {
        if (!finding->call)
            continue;
        notify("the program starts MPI, but was run without a launcher and its calls were not "
               "seen; give --transport or -np to have it launched");
        return;
    }
}

static const char *read_logs(struct triage *triage, const struct launch *launch)
{
    const char *problem = triage_read_launch(triage, launch->directory, launch->np);

    if (!problem && triage->reader.unfinished)
        problem =
            format("a process was ended before it had been checked; see %s", launch->directory);
    return or_else(triage->reader.breakdown, problem);
}

/* Reads the logs of Valgrind or of the program's sanitizer. */
static void add_checkers_findings(struct job *job, const struct trace *trace,
                                  struct observation *seen, const char *executable)
{
    struct findings mistakes = mistakes_in(trace);
    struct user_program user = user_program_of(trace, executable, &mistakes);
    /* A sanitizer catches a fatal signal, and only it has the stack. */
    user.reports_signals = !trace->launch->valgrind;
    const struct triage fresh = {&user, .mpi = job->stack.library ? job->stack.mpi : NULL};
    struct triage triage = fresh;
    struct findings findings = {0};
    const char *problem = read_logs(&triage, trace->launch);

    if (user.accesses_checked && has_bad_buffer(&triage.findings)) {
        user.accesses_checked = false;
        triage_free(&triage);
        triage = fresh;
        read_logs(&triage, trace->launch);
    }
    if (!job->stack.library)
        warn_of_hidden_mpi(&triage.findings);
    /* Unlike Valgrind, a sanitizer looks for no leaks in a process that dies. */
    if (trace->launch->valgrind || (job->site->checks_leaks && seen->outcome == OUTCOME_PASS))
        seen->details->trouble = or_else(seen->details->trouble, problem);
    seen->leak_checked = !problem && !seen->details->trouble;
    FOR_EACH (finding, &triage.findings) {
        if (is_setup(finding))
            finding->growth_class = GROWTH_ONE_TIME;
        /* A process that did not get to its end had no chance to free anything. */
        if (!is_part_of_unfreed(&mistakes, finding) &&
            !(is_leak_kind(finding->kind) && (problem || seen->ended_launch)))
            PUSH(&findings, *finding);
    }
    add_findings(job, seen, &findings);
    triage_free(&triage);
    table_free(&user.ranks);
    free(mistakes.items);
    free(findings.items);
}

/* MPICH's list does not tell its own leaks from what belongs to an object that the program has not
 * freed. If there is such an object, its finding stands for the list. */
static void add_native_findings(struct job *job, const struct trace *trace,
                                const struct observation *seen)
{
    struct findings findings = mistakes_in(trace);
    struct findings listed = mpich_findings(trace->launch);
    bool left_objects = false;

    FOR_EACH (mistake, &findings)
        left_objects = left_objects || is_leak_kind(mistake->kind);
    FOR_EACH (finding, &listed)
        if (!left_objects)
            PUSH(&findings, *finding);
    add_findings(job, seen, &findings);
    free(listed.items);
    free(findings.items);
}

static struct strings environment_for(const struct job *job, const char *directory)
{
    struct strings env = {0};

    add_all(&env, &job->transport->settings.env);
    if (job->stack.library && layer_path())
        layer_preload(&env, directory);
    return env;
}

static void run_launch(struct launch *launch)
{
    struct feed feed = feed_open();

    launch->input = feed.input;
    launch_start(launch);
    do
        feed_step(&feed);
    while (launch_step(launch));
    feed_close(&feed);
}

static bool met_unknown_instruction(const struct launch *launch)
{
    return launch->valgrind && strstr(text_view(&launch->output), "valgrind: Unrecognised instr");
}

static enum outcome observe(struct job *job, const struct strings *program,
                            const struct trace *trace, const char *log)
{
    const struct launch *launch = trace->launch;
    struct observation seen = {id_for(program->items[0]), job->stack.transport,
                               .pass = launch->valgrind ? PASS_VALGRIND : PASS_NATIVE};

    *details_for(&seen) =
        (struct details){.again = command_for(job, program, launch->valgrind), .log = log};
    if (job->stack.library)
        seen.details->uses = uses_in(trace);
    if (met_unknown_instruction(launch))
        seen.details->trouble = valgrind_lacks_instruction;
    else
        observe_ending(&seen, trace);
    if (!launch->valgrind) {
        add_native_findings(job, trace, &seen);
        job->stack.sanitizer = or_else(sanitizer_that_ran(launch), job->stack.sanitizer);
    }
    /* A program that has a sanitizer is checked in its one launch. */
    if (job->stack.sanitizer) {
        job->stack.valgrind = NULL;
        job->stack.sanitizer_checks_leaks = false;
    }
    if (launch->valgrind || job->stack.sanitizer)
        add_checkers_findings(job, trace, &seen, program->items[0]);
    job_observe(job, &seen);
    return seen.outcome;
}

static enum outcome conclude(struct job *job, const struct strings *program,
                             const struct launch *launch, const char *log)
{
    struct trace trace = {launch, .files = trace_files_read(launch->directory)};
    const char *problem = job_problem(&trace, &job->stack);
    enum outcome outcome = OUTCOME_NOT_RUN;

    trace.symbols = symbols_find(&trace.files);
    if (problem)
        job_give_up(job, problem);
    else if (!interrupted())
        outcome = observe(job, program, &trace, log);
    else if (trace.files.count > 0)
        notify("interrupted: %s", rank_positions(&trace));
    if (!launch->valgrind && outcome != OUTCOME_NOT_RUN && outcome != OUTCOME_SKIP)
        replay_calls(job, &trace);
    trace_files_remove(launch->directory);
    symbols_free(&trace.symbols);
    trace_files_free(&trace.files);
    return outcome;
}

static enum outcome run_once(struct job *job, const struct strings *program, enum pass pass)
{
    const char *log = job_next_log(job, pass_names[pass]);
    struct transport transport = *job->transport;
    struct launch launch = {.site = job->site,
                            .transport = &transport,
                            .directory = path_join(job->run->directory, log),
                            .np = job->site->np,
                            .valgrind = pass == PASS_VALGRIND,
                            .is_users = true,
                            .is_report = mpich_is_report,
                            .without_stream = true,
                            .echoes = pass == PASS_NATIVE};

    transport.settings.env = environment_for(job, launch.directory);
    if (launch.valgrind) {
        PUSH(&launch.program, follow_children);
        /* --quiet would turn off the only sign of an instruction that Valgrind lacks. */
        PUSH(&launch.program, "--sigill-diagnostics=yes");
    }
    add_all(&launch.program, program);
    run_launch(&launch);
    const enum outcome outcome = conclude(job, program, &launch, log);
    launch_free(&launch);
    free(transport.settings.env.items);
    return outcome;
}

void run_user_program(struct job *job, const struct strings *program)
{
    job_add_case(job, &(struct test_case){id_for(program->items[0]), .planned = true,
                                          .wants_valgrind = true});
    const enum outcome native = run_once(job, program, PASS_NATIVE);

    /* Valgrind often explains a crash, so unlike a case, a program that crashed goes on to it. */
    if (job->stack.valgrind && native != OUTCOME_SKIP && native != OUTCOME_HANG &&
        native != OUTCOME_NOT_RUN)
        run_once(job, program, PASS_VALGRIND);
    job_finish(job, true);
}
