#include "harness/job/job.h"

#include "harness/base/files.h"
#include "harness/judge/findings.h"
#include "harness/judge/hints.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const char *const level_names[] = {"quick", "smoke", "full"};

static void note_new(struct job *job, bool is_new)
{
    job->stopped = job->stopped || (is_new && job->options.fail_fast);
}

void job_add_case(struct job *job, const struct test_case *each)
{
    if (run_case(job->run, each->id))
        return;
    journal_case(job->journal, each);
    run_add_case(job->run, each);
}

void job_observe(struct job *job, const struct observation *seen)
{
    journal_observation(job->journal, seen);
    run_observe(job->run, seen);
    note_new(job, hint_is_new(&job->rules, job->run, seen));
}

void job_add_findings(struct job *job, const struct findings *findings)
{
    struct findings judged = {0};
    struct table shown = {0};

    FOR_EACH (found, findings) {
        struct finding finding = *found;
        /* A thousand cases may have the same finding, so only the first keeps its backtrace. */
        if ((*table_at(&shown, finding_signature(&finding)))++)
            finding.backtrace = finding.suppression = NULL;
        journal_finding(job->journal, &finding);
        PUSH(&job->run->findings, finding);
        PUSH(&judged, finding);
    }
    judge_findings(&job->rules, job->run, &judged);
    FOR_EACH (finding, &judged)
        note_new(job, finding->verdict == VERDICT_NEW);
    free(judged.items);
    table_free(&shown);
}

bool job_is_pending(const struct job *job, const struct test_case *each, enum pass pass)
{
    return case_pending(&job->rules, job->run, &job->stack, run_case(job->run, each->id)) ==
           (pass == PASS_NATIVE ? PENDING_NATIVE_RUN : PENDING_LEAK_CHECK);
}

bool job_goes_on(const struct job *job)
{
    return !job->stopped && !interrupted();
}

void job_give_up(struct job *job, const char *problem)
{
    job->stack.problem = or_else(job->stack.problem, problem);
    job->stopped = true;
}

void job_finish(struct job *job, bool finished)
{
    job->stack.finished = finished && !interrupted();
    journal_stack(job->journal, &job->stack);
    journal_commit(job->journal);
}

void job_free(struct job *job)
{
    rules_free(&job->rules);
}

/* Workers that run side by side do not know each other's launch numbers. So each tries the next
 * number until it succeeds in creating the directory. */
const char *job_next_log(struct job *job, const char *label)
{
    const char *shard = job->run->shard ? format("shard%" PRIu64 "-", job->run->shard) : "";
    const char *folder = path_join("logs", job->stack.transport);

    make_directories(path_join(job->run->directory, folder));
    for (;;) {
        const char *log = format("%s/%s%03zu-%s", folder, shard, ++job->launches, label);
        const char *path = path_join(job->run->directory, log);

        if (mkdir(path, 0777) == 0)
            return log;
        if (errno != EEXIST)
            die(STATUS_UNTRUSTED, "cannot create the directory %s: %s", path, strerror(errno));
    }
}

int job_ranks(const struct job *job, const struct test_case *each)
{
    return (int)(each->ranks > job->stack.np ? each->ranks : job->stack.np);
}

static const char *command_on(const struct job *job, int np, const char *program,
                              const char *arguments, enum pass pass)
{
    struct strings words = command_prefix(job->site, job->transport, np, false);

    if (pass == PASS_VALGRIND)
        command_add_valgrind(&words, job->site, NULL);
    PUSH(&words, program);
    if (job->input) {
        PUSH(&words, "--input");
        PUSH(&words, job->input);
    }

    const char *command = format("%s %s%s", shell_join(&words), arguments,
                                 job->options.level == LEVEL_FULL ? " --level full" : "");
    free(words.items);
    return command;
}

const char *job_command(const struct job *job, const char *program, const char *arguments,
                        enum pass pass)
{
    return command_on(job, (int)job->stack.np, program, arguments, pass);
}

const char *job_case_command(const struct job *job, const struct test_case *each, enum pass pass)
{
    return command_on(job, job_ranks(job, each), each->program,
                      format("--case %s", shell_quote(each->id)), pass);
}

const char *job_list_command(const struct job *job, const struct test_case *first, const char *path,
                             enum pass pass)
{
    return command_on(job, job_ranks(job, first), first->holder,
                      format("--cases-from %s", shell_quote(path)), pass);
}
