#include "harness/drive/batch.h"

#include "harness/base/files.h"
#include "harness/base/home.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const struct planned_case *first_case(const struct batch *batch)
{
    return batch->cases.items[0];
}

static const char *cases_path(const struct batch *batch)
{
    return path_join(batch->launch.directory, "cases.txt");
}

static void write_cases(const struct batch *batch)
{
    FILE *file = fopen(cases_path(batch), "we");

    FOR_EACH (each, &batch->cases)
        if (file)
            fprintf(file, "%s\n", (*each)->id);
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

/* A rank ends a case only after all have agreed on it, so one rank's word is enough, unless another
 * broke down after the agreement. */
static size_t first_unfinished(const struct batch *batch)
{
    const struct stream *stream = &batch->launch.stream;
    size_t index = 0;

    while (index < stream->culprit && stream->cases[index].ended)
        index++;
    return stream->broken || batch_settled(batch) >= index ? index : batch_settled(batch);
}

static void decide_fate(struct batch *batch)
{
    const struct launch *launch = &batch->launch;
    bool begun = false;

    FOR_EACH (rank, &launch->stream.ranks)
        begun = begun || rank->begun > 0;
    batch->reached = first_unfinished(batch);
    if (launch_size_problem(launch))
        job_give_up(batch->job, launch_size_problem(launch));
    if (launch->ending == ENDED_INTERRUPTED || batch->job->stopped || batch->seen_enough) {
        batch->fate = BATCH_CUT_SHORT;
        batch->reached =
            launch_size_problem(launch) || launch->starts_mpi_itself ? 0 : batch_settled(batch);
    } else if (launch->ending == ENDED_BY_ITSELF && launch->status == 0 &&
               stream_all_done(&launch->stream) && !launch->stream.broken) {
        batch->fate = BATCH_CLEAN;
    } else if (!begun || launch->stream.ranks.count < (size_t)launch->np) {
        batch->fate = BATCH_NEVER_STARTED;
        batch->reached = 0;
    } else if (launch->starts_mpi_itself) {
        batch->fate = BATCH_CASE_BROKE_IT;
        batch->reached = 0;
    } else {
        batch->fate =
            batch->reached < batch->cases.count ? BATCH_CASE_BROKE_IT : BATCH_FAILED_AT_EXIT;
    }
}

void batch_launch(struct batch *batch, bool (*on_progress)(struct launch *launch, void *batch))
{
    struct job *job = batch->job;
    const bool own = equal(first_case(batch)->runner, "own");

    batch->log = job_next_log(job, batch->valgrind ? "valgrind" : "native");
    batch->launch = (struct launch){
        .site = job->site,
        .transport = job->transport,
        .directory = path_join(job->run->directory, batch->log),
        .case_count = batch->cases.count,
        .np = job->site->np,
        .valgrind = batch->valgrind,
        .starts_mpi_itself = own,
        .expects_hang = batch->expects_hang,
        .on_progress = on_progress,
        .context = batch,
    };
    make_directories(batch->launch.directory);
    write_cases(batch);
    PUSH(&batch->launch.program,
         home_program(own ? first_case(batch)->program : "support/all_cases"));
    PUSH(&batch->launch.program, "--cases-from");
    PUSH(&batch->launch.program, cases_path(batch));
    PUSH(&batch->launch.program, job->options.full ? "--level=full" : "--level=quick");
    if (job->input) {
        PUSH(&batch->launch.program, "--input");
        PUSH(&batch->launch.program, job->input);
    }
    launch_run(&batch->launch);
    decide_fate(batch);
}

void batch_free(struct batch *batch)
{
    launch_free(&batch->launch);
}

static const char *rank_name(int rank)
{
    return rank < 0 ? "a rank" : format("rank %d", rank);
}

/* Ranks that wait in the runner's own collectives are only waiting for the one that is stuck. */
static void describe_hang(struct detail *detail, const struct launch *launch)
{
    struct strings waits = {0};

    FOR_EACH (rank, &launch->stream.ranks) {
        const bool only_waits =
            equal(rank->call, "MPI_Barrier") || equal(rank->call, "MPI_Allreduce");
        if (rank->call && !only_waits && (!detail->call || strcmp(rank->call, detail->call) < 0))
            detail->call = rank->call;
        if (rank->call)
            PUSH(&waits, format("%s in %s", rank_name(rank->rank), rank->call));
    }
    SORT(&waits, compare_strings);
    detail->message = stream_all_done(&launch->stream)
                          ? format("all ranks finished, but the launcher did not end within %.0f s",
                                   launch->limit)
                          : format("no progress for %.0f s%s%s", launch->limit,
                                   waits.count ? ": " : "", join(&waits, ", "));
    free(waits.items);
}

/* A crash or hang outranks what the case had found before, except that ranks which wait for one
 * that has met an error are not hanging. */
static void describe_breakdown(struct result *result, const struct launch *launch)
{
    const struct rank_log *crashed = stream_crashed_rank(&launch->stream);
    struct detail *detail = detail_for(result);

    if (!crashed && is_failure(result->outcome) &&
        (launch->stream.broken || result->outcome == OUTCOME_ERROR))
        return;
    const char *before =
        is_failure(result->outcome) ? format("; before that, %s", detail->message) : "";
    *detail = (struct detail){0};
    result->outcome = !crashed && launch->ending == ENDED_STALLED ? OUTCOME_HANG : OUTCOME_CRASH;
    if (result->outcome == OUTCOME_HANG) {
        describe_hang(detail, launch);
    } else if (crashed) {
        detail->signal = starts_with(crashed->signal, "SIG") ? crashed->signal : "exit";
        detail->call = crashed->call;
        detail->backtrace = printable(text_view(&crashed->backtrace));
        detail->message = format("%s: %s", rank_name(crashed->rank), launch_ending(launch));
    } else {
        detail->signal = "exit";
        detail->message = launch_ending(launch);
    }
    detail->message = format("%s%s", detail->message, before);
}

static void describe_case(struct result *result, const struct case_log *log)
{
    result->outcome = log->outcome;
    if (log->outcome == OUTCOME_PASS)
        return;
    struct detail *detail = detail_for(result);
    detail->message = log->outcome == OUTCOME_SKIP
                          ? log->message
                          : format("%s, %s", rank_name(log->rank), log->message);
    detail->bytes = log->outcome == OUTCOME_LEAK ? log->bytes : 0;
    if (log->outcome == OUTCOME_ERROR)
        detail->call = log->check;
    else
        detail->check = log->check;
}

struct result batch_result(const struct batch *batch, size_t index)
{
    const bool at_exit = index == batch->cases.count;
    struct planned_case each = *batch->cases.items[at_exit ? 0 : index];

    if (at_exit)
        each = (struct planned_case){format("finalize/%s", each.runner), .runner = each.runner,
                                     .flavour = "create"};
    struct result result = job_result(batch->job, &each, batch->valgrind);
    if (!at_exit)
        describe_case(&result, &batch->launch.stream.cases[index]);
    if (index == batch->reached &&
        (batch->fate == BATCH_CASE_BROKE_IT || batch->fate == BATCH_FAILED_AT_EXIT))
        describe_breakdown(&result, &batch->launch);
    if (is_failure(result.outcome)) {
        result.detail->log = batch->log;
        result.detail->again =
            at_exit ? job_command(batch->job, "support/all_cases",
                                  format("--cases-from %s", shell_quote(cases_path(batch))),
                                  batch->valgrind)
                    : job_case_command(batch->job, &each, batch->valgrind);
    }
    return result;
}
