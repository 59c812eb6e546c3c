#include "harness/drive/job.h"

#include "harness/base/files.h"
#include "harness/base/home.h"
#include "harness/base/process.h"
#include "harness/drive/pass.h"
#include "harness/drive/progress.h"
#include "harness/drive/stale.h"
#include "harness/drive/steering.h"

#include <inttypes.h>
#include <stdlib.h>

struct result job_result(const struct job *job, const struct planned_case *each, bool valgrind)
{
    return (struct result){.id = each->id,
                           .transport = job->stack.transport,
                           .flavour = each->flavour,
                           .from_valgrind = valgrind,
                           .advisory = each->advisory,
                           .at_startup = equal(each->runner, "own")};
}

void job_record(struct job *job, const struct result *result)
{
    journal_result(job->journal, &job->stack, result);
    run_add_result(job->run, result);
    if (result->verdict == VERDICT_NEW && job->options.fail_fast)
        job->stopped = true;
}

void job_record_finding(struct job *job, const struct finding *finding)
{
    journal_finding(job->journal, finding);
    PUSH(&job->run->findings, *finding);
}

void job_give_up(struct job *job, const char *problem)
{
    job->stack.problem = or_else(job->stack.problem, problem);
    job->stopped = true;
}

const char *job_next_log(struct job *job, const char *label)
{
    const char *shard = job->run->shard ? format("shard%" PRIu64 "-", job->run->shard) : "";
    const char *log = NULL;

    do
        log = format("logs/%s/%s%03zu-%s", job->stack.transport, shard, ++job->launches, label);
    while (path_exists(path_join(job->run->directory, log)));
    return log;
}

const char *job_command(const struct job *job, const char *program, const char *arguments,
                        bool valgrind)
{
    struct strings words = {0};

    if (valgrind)
        command_add_valgrind(&words, job->site, NULL);
    PUSH(&words, path_join(home()->root, program));
    if (job->input && (ends_with(program, "/c_fuzz") || ends_with(program, "/all_cases"))) {
        PUSH(&words, "--input");
        PUSH(&words, job->input);
    }

    const char *command = format("%s %s %s%s", job->stack.command, shell_join(&words), arguments,
                                 job->options.full ? " --level full" : "");
    free(words.items);
    return command;
}

const char *job_case_command(const struct job *job, const struct planned_case *each, bool valgrind)
{
    return job_command(job, each->program, format("--case %s", shell_quote(each->id)), valgrind);
}

static const struct result *result_so_far(const struct job *job, const struct planned_case *each)
{
    return run_result(job->run, job->stack.transport, each->id);
}

/* A case that grew natively comes back, so that Valgrind can say whose blocks they are. */
static bool wants_valgrind(const struct job *job, const struct planned_case *each)
{
    const struct result *native = result_so_far(job, each);

    if (!native || native->valgrind_checked || native->from_valgrind)
        return false;
    if (native->outcome == OUTCOME_LEAK)
        return true;
    /* What passed by luck, under an entry for a crash, would only cost launches. */
    const struct entry *hazard = judge_hazard(&job->judge, each->id, each->flavour, false);
    return native->outcome == OUTCOME_PASS && !each->native_only && each->quick_under_valgrind &&
           !(hazard && table_get(&job->hits, hazard->place));
}

static void run_pass(struct job *job, bool valgrind)
{
    struct cases pending = {0};

    FOR_EACH (each, job->plan)
        if (valgrind ? wants_valgrind(job, each) : !result_so_far(job, each))
            PUSH(&pending, each);
    job->done = 0;
    job->total = pending.count;
    if (pending.count > 0 && !job->stopped) {
        const double start = now();
        pass_run(job, &pending, valgrind);
        progress_pass_over(job->stack.transport, valgrind, job->done, now() - start);
    }
    free(pending.items);
}

void job_run(struct job *job)
{

    FOR_EACH (each, job->plan)
        if (!job->input && starts_with(each->id, "c_fuzz/"))
            job->input = input_write(job, steering_for(&job->judge));
    run_pass(job, false);
    if (job->site->valgrind)
        run_pass(job, true);
    job->stack.finished = !interrupted() && !job->stopped;
    if (job->stack.finished)
        job->stack.stale = stale_entries(job);
    journal_stack(job->journal, &job->stack);
    journal_commit(job->journal);
}
