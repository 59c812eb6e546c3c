#include "harness/suite/confirm.h"

#include "harness/base/files.h"
#include "harness/job/batch.h"
#include "harness/judge/causes.h"
#include "harness/judge/hints.h"
#include "harness/judge/judge.h"

#include <stdlib.h>
#include <string.h>

/* The summary shows no more groups than this. */
enum { MOST_RERUNS = 10 };

/* The cases of its launch up to and including the failed one. Returns NULL if it was the first. */
static const char *write_history(const struct job *job, const struct result *result)
{
    const char *directory = path_join(job->run->directory, or_else(result->diagnosis->log, "."));
    struct text all = {0};

    if (!path_exists(path_join(directory, "cases.txt")))
        return NULL;
    read_input_file(path_join(directory, "cases.txt"), &all);
    const char *line = strstr(text_view(&all), format("\n%s\n", result->id));
    const size_t length = line ? (size_t)(line - all.items) + strlen(result->id) + 2 : 0;
    const char *path = line ? path_join(directory, format("first-%zu-bytes.txt", length)) : NULL;
    if (path) {
        struct replacement history = replacement_begin(path);
        fwrite(all.items, 1, length, history.file);
        replacement_commit(&history);
    }
    text_clear(&all);
    return path;
}

static void confirm(struct job *job, const struct test_case *each, const struct result *result)
{
    const char *history = write_history(job, result);
    struct batch batch = {job, .pass = result->pass};

    if (!history)
        return;
    PUSH(&batch.cases, each);
    batch_run(&batch);
    if (batch.reached == 1) {
        struct observation seen = batch_observation(&batch, batch.recorded++);
        seen.rerun = true;
        if (seen.outcome == OUTCOME_PASS)
            details_for(&seen)->again = job_list_command(job, each, history, result->pass);
        job_observe(job, &seen);
    }
    batch_record(&batch, batch_observed(&batch), true);
    journal_commit(job->journal);
    batch_free(&batch);
}

static bool was_rerun(const struct job *job, const struct result *result)
{
    FOR_EACH_OBSERVATION (seen, job->run, run_case(job->run, result->id), result->transport)
        if (seen->rerun && seen->pass == result->pass)
            return true;
    return false;
}

/* NULL unless the case has a new failure in that pass. */
static const struct result *new_failure(const struct job *job, const struct test_case *each,
                                        enum pass pass)
{
    const struct result *result = run_result(job->run, job->stack.transport, each->id);

    return result && result->verdict == VERDICT_NEW && result->pass == pass &&
                   !rests_on_findings(result)
               ? result
               : NULL;
}

bool has_new_failure_in(const struct job *job, enum pass pass)
{
    FOR_EACH (seen, &job->run->observations)
        if (rc_is_failure(seen->outcome) && seen->pass == pass &&
            equal(seen->transport, job->stack.transport) &&
            hint_is_new(&job->rules, job->run, seen))
            return true;
    return false;
}

void confirm_new_failures(struct job *job, enum pass pass)
{
    struct stack stack = job->stack;
    struct table sizes = {0};
    struct table causes = {0};

    judge_stack(job->run, &stack, &job->rules);
    FOR_EACH (each, job->plan)
        if (new_failure(job, each, pass))
            ++*table_at(&sizes, cause_key(new_failure(job, each, pass)));
    FOR_EACH (each, job->plan) {
        const struct result *result = new_failure(job, each, pass);
        if (!result || (*table_at(&causes, cause_key(result)))++ > 0)
            continue;
        /* Each hang ends a launch, so a cause of several has shown itself afresh already. */
        const bool has_recurred =
            result->outcome == OUTCOME_HANG && table_get(&sizes, cause_key(result)) > 1;
        if (causes.count <= MOST_RERUNS && !has_recurred && job_goes_on(job) &&
            !was_rerun(job, result))
            confirm(job, each, result);
    }
    run_drop_results(job->run);
    table_free(&sizes);
    table_free(&causes);
}
