#include "harness/job/batch.h"

#include "harness/base/files.h"
#include "harness/job/catalog.h"
#include "harness/launch/breakdown.h"
#include "harness/memory/mpich_debug.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const struct test_case *first_case(const struct batch *batch)
{
    return batch->cases.items[0];
}

static const char *cases_path(const struct batch *batch)
{
    return path_join(batch->launch.directory, "cases.txt");
}

static void write_cases(const struct batch *batch, size_t count)
{
    FILE *file = fopen(cases_path(batch), "we");

    for (size_t i = 0; file && i < count; i++)
        fprintf(file, "%s\n", batch->cases.items[i]->id);
    if (!file || fclose(file) != 0)
        die(STATUS_UNTRUSTED, "cannot write %s: %s", cases_path(batch), strerror(errno));
}

size_t batch_settled(const struct batch *batch)
{
    const struct stream *stream = &batch->launch.stream;
    size_t settled = stream->ranks.count < (size_t)stream->np ? 0 : stream->culprit;

    FOR_EACH (rank, &stream->ranks)
        if (rank->begun - rank->in_case < settled)
            settled = rank->begun - rank->in_case;
    return settled;
}

/* A rank reports the end of a case only after all ranks have agreed on its outcome. So if a rank
 * crashed or gave up, the others' reports are enough to count the earlier cases as finished. If
 * none did, as in a hang, a case is finished only once every rank has left it. */
static size_t first_unfinished(const struct batch *batch)
{
    const struct stream *stream = &batch->launch.stream;
    size_t index = 0;

    while (index < stream->culprit && stream->cases[index].ended)
        index++;
    return stream->broken || batch_settled(batch) >= index ? index : batch_settled(batch);
}

/* Returns why the launch says nothing about any case, or NULL. */
static const char *start_problem(const struct batch *batch)
{
    const struct launch *launch = &batch->launch;

    if (launch->stream.trouble)
        return launch->stream.trouble;
    if (!stream_has_begun(&launch->stream) || launch->stream.ranks.count < (size_t)launch->np)
        return format("not all ranks started: %s", launch_ending(launch));
    return NULL;
}

/* A rank that crashes says so in its stream. If a launch ends early without such a line, then
 * Valgrind itself has died, or the kernel has killed it for lack of memory. */
static bool valgrind_died(const struct batch *batch)
{
    const struct launch *launch = &batch->launch;
    const bool in_trouble =
        batch->reached < batch->cases.count && launch->stream.cases[batch->reached].trouble;

    return batch->pass == PASS_VALGRIND && !launch->stream.broken && !in_trouble &&
           launch->ending == ENDED_BY_ITSELF;
}

static const char *last_case_reached(const struct batch *batch)
{
    return batch->reached < batch->cases.count ? batch->cases.items[batch->reached]->id
                                               : "MPI_Finalize";
}

static void decide_fate(struct batch *batch)
{
    const struct launch *launch = &batch->launch;
    struct job *job = batch->job;
    const bool clean = launch->ending == ENDED_BY_ITSELF && launch->status == 0 &&
                       stream_all_done(&launch->stream) && !launch->stream.broken;

    batch->cases.count = launch->stream.case_count;
    batch->reached = first_case(batch)->at_startup && !clean ? 0 : first_unfinished(batch);
    if (launch_size_problem(launch))
        job_give_up(job, launch_size_problem(launch));
    if (job_goes_on(job) && !batch->seen_enough && start_problem(batch))
        job_give_up(job, start_problem(batch));
    if (job_goes_on(job) && clean && batch->reached == 0)
        job_give_up(job, format("the launch ended well, but %s did not", first_case(batch)->id));
    if (job_goes_on(job) && !batch->seen_enough && !clean && valgrind_died(batch))
        job_give_up(job, format("a rank under Valgrind ended without a word in %s: %s",
                                last_case_reached(batch), launch_ending(launch)));

    if (!job_goes_on(job) || batch->seen_enough) {
        batch->fate = BATCH_CUT_SHORT;
        batch->reached =
            launch_size_problem(launch) || first_case(batch)->at_startup ? 0 : batch_settled(batch);
    } else if (clean) {
        batch->fate = BATCH_CLEAN;
    } else {
        batch->fate =
            batch->reached < batch->cases.count ? BATCH_CASE_BROKE_IT : BATCH_FAILED_AT_EXIT;
    }
    /* The next launch lists the rest again. */
    if (batch->fate == BATCH_CASE_BROKE_IT)
        write_cases(batch, batch->reached + 1);
}

void batch_run(struct batch *batch)
{
    struct job *job = batch->job;

    batch->log = job_next_log(job, pass_names[batch->pass]);
    batch->launch = (struct launch){
        .site = job->site,
        .transport = job->transport,
        .directory = path_join(job->run->directory, batch->log),
        .case_count = batch->cases.count,
        .np = job_ranks(job, first_case(batch)),
        .valgrind = batch->pass == PASS_VALGRIND,
        /* The fuzzer looks for programs that fail, and reads no reports in a native launch. */
        .stops_at_first_error = job->input && batch->pass == PASS_NATIVE,
        .is_report = mpich_is_report,
        .impatient = batch->impatient,
        .fast_start = batch->pass == PASS_NATIVE,
        .on_progress = batch->on_progress,
        .context = batch,
    };
    write_cases(batch, batch->cases.count);
    PUSH(&batch->launch.program, first_case(batch)->holder);
    PUSH(&batch->launch.program, "--cases-from");
    PUSH(&batch->launch.program, cases_path(batch));
    PUSH(&batch->launch.program, job->options.level == LEVEL_FULL && !batch->watches_heap
                                     ? "--level=full"
                                     : "--level=quick");
    if (batch->watches_heap)
        PUSH(&batch->launch.program, "--watch-heap");
    if (job->input) {
        PUSH(&batch->launch.program, "--input");
        PUSH(&batch->launch.program, job->input);
    }
    launch_run(&batch->launch);
    decide_fate(batch);
}

const char *batch_command(const struct batch *batch)
{
    return job_list_command(batch->job, first_case(batch), cases_path(batch), batch->pass);
}

void batch_drop_case_list(const struct batch *batch)
{
    remove(cases_path(batch));
}

void batch_free(struct batch *batch)
{
    launch_free(&batch->launch);
    free(batch->cases.items);
}

size_t batch_observed(const struct batch *batch)
{
    return batch->reached +
           (batch->fate == BATCH_CASE_BROKE_IT || batch->fate == BATCH_FAILED_AT_EXIT);
}

struct observation batch_observation(const struct batch *batch, size_t index)
{
    static const struct case_log nothing;
    const bool at_exit = index == batch->cases.count;
    const struct case_log *log = at_exit ? &nothing : &batch->launch.stream.cases[index];
    const struct test_case each =
        at_exit ? finalize_case(first_case(batch)->runner) : *batch->cases.items[index];
    struct observation seen = {each.id, batch->job->stack.transport, .pass = batch->pass};

    FOR_EACH (failure, &log->failures)
        observation_add_failure(&seen, failure);
    if (log->trouble)
        details_for(&seen)->trouble = log->trouble;
    if (index == batch->reached && batch_observed(batch) > index &&
        (!log->attempt || launch_died_of_signal(&batch->launch)))
        observe_breakdown(&seen, &batch->launch);
    if (rc_is_failure(seen.outcome)) {
        details_for(&seen)->log = batch->log;
        seen.details->traits = log->traits.count ? printable(text_view(&log->traits)) : NULL;
        seen.details->again =
            at_exit ? batch_command(batch) : job_case_command(batch->job, &each, batch->pass);
    } else if (details_of(&seen)->trouble) {
        seen.outcome = OUTCOME_NOT_RUN;
        details_for(&seen)->log = batch->log;
    } else if (log->skip || log->attempt) {
        seen.outcome = OUTCOME_SKIP;
        seen.by_chance = log->by_chance;
        details_for(&seen)->message = or_else(log->skip, log->attempt);
    }
    return seen;
}

const char *batch_add_finalize_case(const struct batch *batch)
{
    const struct test_case each = finalize_case(first_case(batch)->runner);

    job_add_case(batch->job, &each);
    return each.id;
}

void batch_record(struct batch *batch, size_t end, bool rerun)
{
    for (; batch->recorded < end; batch->recorded++) {
        struct observation seen = batch_observation(batch, batch->recorded);
        if (batch->recorded == batch->cases.count)
            batch_add_finalize_case(batch);
        seen.id = intern(seen.id);
        seen.rerun = rerun;
        job_observe(batch->job, &seen);
    }
}

void batch_record_origins(struct batch *batch)
{
    struct job *job = batch->job;

    for (size_t i = 0; i < batch->recorded && i < batch->cases.count; i++) {
        struct case_log *log = &batch->launch.stream.cases[i];
        struct observation seen = {batch->cases.items[i]->id, job->stack.transport,
                                   .details = NULL};
        const char *before = NULL;

        /* What an erroneous call leaves behind is no fault of the library's. */
        if (!log->origins_changed || batch->cases.items[i]->advisory)
            continue;
        log->origins_changed = false;
        seen.origins = or_else(join(&log->origins, " "), NULL);
        FOR_EACH_OBSERVATION (earlier, job->run, run_case(job->run, seen.id), seen.transport)
            before = earlier->origins;
        if (equal(before, seen.origins))
            continue;
        journal_origins(job->journal, &seen);
        run_set_origins(job->run, seen.transport, seen.id, seen.origins);
    }
}
