#include "harness/drive/foreign.h"

#include "harness/base/files.h"
#include "harness/base/process.h"
#include "harness/drive/memory.h"
#include "harness/memory/triage.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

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

    if (valgrind)
        command_add_valgrind(&words, job->site, NULL);
    add_all(&words, program);
    const char *command =
        format("%s%s%s", job->stack.command, *job->stack.command ? " " : "", shell_join(&words));
    free(words.items);
    return command;
}

/* Launchers pass a rank's signal on as 128 plus its number, or only print it. */
static bool died_of_signal(const struct launch *launch)
{
    return (launch->status > 128 && launch->status < 128 + 32) ||
           regex_first("EXIT STRING: .*signal|exited on signal", text_view(&launch->output));
}

static void describe_ending(struct result *result, const struct launch *launch)
{
    if (launch->ending == ENDED_STALLED)
        result->outcome = OUTCOME_HANG;
    else if (launch->status == STATUS_ABSENT)
        result->outcome = OUTCOME_SKIP;
    else if (launch->status != 0)
        result->outcome = died_of_signal(launch) ? OUTCOME_CRASH : OUTCOME_ERROR;
    if (result->outcome != OUTCOME_PASS)
        detail_for(result)->message = launch_ending(launch);
}

static void add_findings(struct job *job, const struct launch *launch, struct result *result,
                         const char *again)
{
    struct triage triage = {.mpi = job->stack.library ? job->stack.mpi : NULL};
    const struct finding *worst = NULL;
    const char *problem = triage_read_launch(&triage, launch->directory, launch->np);

    if (problem && result->outcome == OUTCOME_PASS)
        job_give_up(job, problem);
    FOR_EACH (finding, &triage.findings) {
        finding->id = result->id;
        finding->transport = result->transport;
        finding->again = again;
        /* A library's own threads, and plug-ins that it has unloaded, are part of its start-up. */
        const bool is_setup = equal(finding->phase, "thread") || equal(finding->phase, "unknown");
        if (is_setup && is_leak_kind(finding->kind) && !equal(finding->owner, "program") &&
            finding->blocks < 64)
            finding->nature = "one-time";
    }
    SORT(&triage.findings, compare_findings);
    judge_findings(&job->judge, triage.findings.items, triage.findings.count);
    FOR_EACH (finding, &triage.findings) {
        worst = memory_outranks(finding, worst) ? finding : worst;
        job_record_finding(job, finding);
    }
    memory_apply(result, worst);
    result->valgrind_checked = !problem;
    triage_free(&triage);
}

static enum outcome run_once(struct job *job, const struct strings *program, bool valgrind)
{
    const struct planned_case each = {id_for(program->items[0]), .flavour = "create"};
    const char *log = job_next_log(job, valgrind ? "valgrind" : "native");
    const char *again = command_for(job, program, valgrind);
    struct result result = job_result(job, &each, valgrind);
    struct launch launch = {.site = job->site,
                            .transport = job->transport,
                            .directory = path_join(job->run->directory, log),
                            .np = job->site->np,
                            .valgrind = valgrind,
                            .foreign = true,
                            .echoes = !valgrind};

    add_all(&launch.program, program);
    launch_run(&launch);
    describe_ending(&result, &launch);
    if (!interrupted()) {
        judge_result(&job->judge, &result);
        if (valgrind)
            add_findings(job, &launch, &result, again);
        if (is_failure(result.outcome)) {
            result.detail->again = again;
            result.detail->log = log;
        }
        job_record(job, &result);
    }
    launch_free(&launch);
    return result.outcome;
}

void foreign_run(struct job *job, const struct strings *program)
{

    const enum outcome native = run_once(job, program, false);
    /* Valgrind often explains a crash, so unlike a case, a program that crashed goes on to it. */
    if (job->site->valgrind && native != OUTCOME_SKIP && native != OUTCOME_HANG && !interrupted())
        run_once(job, program, true);
    job->stack.finished = !interrupted() && !job->stack.problem;
    journal_stack(job->journal, &job->stack);
    journal_commit(job->journal);
}
