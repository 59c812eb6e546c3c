#include "harness/drive/foreign.h"

#include "harness/base/files.h"
#include "harness/base/process.h"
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

static void observe_ending(struct observation *seen, const struct launch *launch)
{
    struct failure failure = {died_of_signal(launch) ? OUTCOME_CRASH : OUTCOME_ERROR,
                              .message = launch_ending(launch)};

    if (launch->ending == ENDED_STALLED)
        failure.outcome = OUTCOME_HANG;
    if (failure.outcome != OUTCOME_HANG && launch->status == STATUS_ABSENT) {
        seen->outcome = OUTCOME_SKIP;
        account_for(seen)->message = failure.message;
    } else if (failure.outcome == OUTCOME_HANG || launch->status != 0) {
        observation_add_failure(seen, &failure);
    }
    seen->ended_launch = seen->outcome >= OUTCOME_HANG;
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

static void add_findings(struct job *job, const struct launch *launch, struct observation *seen)
{
    struct triage triage = {.mpi = job->stack.library ? job->stack.mpi : NULL};

    seen->account->trouble = triage_read_launch(&triage, launch->directory, launch->np);
    seen->leak_checked = !seen->account->trouble;
    FOR_EACH (finding, &triage.findings) {
        finding->id = seen->id;
        finding->transport = seen->transport;
        finding->again = seen->account->again;
        finding->log = seen->account->log;
        if (is_setup(finding))
            finding->nature = NATURE_ONE_TIME;
    }
    job_add_findings(job, &triage.findings);
    triage_free(&triage);
}

static enum outcome run_once(struct job *job, const struct strings *program, enum pass pass)
{
    const bool valgrind = pass == PASS_VALGRIND;
    struct observation seen = {id_for(program->items[0]), job->stack.transport, .pass = pass};
    const char *log = job_next_log(job, pass_names[pass]);
    struct launch launch = {.site = job->site,
                            .transport = job->transport,
                            .directory = path_join(job->run->directory, log),
                            .np = job->site->np,
                            .valgrind = valgrind,
                            .foreign = true,
                            .echoes = !valgrind};

    add_all(&launch.program, program);
    launch_run(&launch);
    if (!interrupted()) {
        *account_for(&seen) =
            (struct account){.again = command_for(job, program, valgrind), .log = log};
        observe_ending(&seen, &launch);
        if (valgrind)
            add_findings(job, &launch, &seen);
        job_observe(job, &seen);
    }
    launch_free(&launch);
    return seen.outcome;
}

void foreign_run(struct job *job, const struct strings *program)
{
    job_add_case(job, &(struct test_case){id_for(program->items[0]), .planned = true,
                                          .wants_valgrind = true});
    const enum outcome native = run_once(job, program, PASS_NATIVE);

    /* Valgrind often explains a crash, so unlike a case, a program that crashed goes on to it. */
    if (job->site->valgrind && native != OUTCOME_SKIP && native != OUTCOME_HANG && !interrupted())
        run_once(job, program, PASS_VALGRIND);
    job_finish(job, true);
}
