#include "harness/fuzz/fuzz_batch.h"

#include "harness/job/batch.h"
#include "harness/job/memory.h"
#include "harness/memory/triage.h"
#include "harness/store/directory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* on_progress is given a pointer to the batch. That is the first member, so the same pointer leads
 * to the fuzz batch too. */
struct running_batch {
    struct batch batch;
    struct fuzz_batch *fuzz;
};

static void count_passes(struct fuzz_batch *fuzz, const struct stream *stream, size_t settled)
{
    for (; fuzz->passed < settled; fuzz->passed++) {
        const struct case_log *log = &stream->cases[fuzz->passed];
        if (log->failures.count > 0 || log->trouble)
            break;
        fuzz->skipped += log->skip != NULL;
    }
}

static bool on_progress(struct launch *launch, void *context)
{
    struct running_batch *running = context;
    struct fuzz_batch *fuzz = running->fuzz;
    const size_t settled = batch_settled(&running->batch);

    count_passes(fuzz, &launch->stream, settled);
    /* Once all have passed, there is no need to wait for MPI_Finalize. */
    running->batch.seen_enough =
        !fuzz->valgrind && (fuzz->passed < settled || settled == fuzz->count ||
                            (fuzz->deadline > 0 && now() > fuzz->deadline));
    return !running->batch.seen_enough;
}

static void take_failure(struct fuzz_batch *fuzz, const struct batch *batch)
{
    fuzz->failure = batch_observation(batch, fuzz->passed);
    fuzz->failure.id = intern(fuzz->failure.id);
    fuzz->failed = rc_is_failure(fuzz->failure.outcome);
    if (fuzz->failed)
        return;
    job_give_up(fuzz->job, format("%s: %s", fuzz->failure.id, details_of(&fuzz->failure)->trouble));
    observation_free(&fuzz->failure);
}

/* One generator varies the arguments of calls more widely, and the other what surrounds the calls.
 * They alternate, so that a short search uses both. */
const char *fuzz_series(uint64_t number)
{
    enum { PROGRAMS_IN_A_ROW = 500 };
    return number / PROGRAMS_IN_A_ROW % 2 ? "context/" : "";
}

bool findings_alike(const struct finding *a, const struct finding *b)
{
    return (equal(a->kind, b->kind) || (is_lost_kind(a->kind) && is_lost_kind(b->kind))) &&
           equal(a->owner, b->owner) && equal(a->frames, b->frames) &&
           (equal(a->call, b->call) || (!a->stripped && !b->stripped));
}

static void look_for_finding(struct fuzz_batch *fuzz, const struct batch *batch)
{
    struct strings indexes = {0};
    struct triage triage = {.ids = &indexes, .mpi = fuzz->job->stack.mpi};

    for (size_t i = 0; i < fuzz->count; i++)
        PUSH(&indexes, format("%zu", i));
    triage_read_launch(&triage, batch->launch.directory, batch->launch.np);
    FOR_EACH (finding, &triage.findings) {
        const size_t index = finding->id ? strtoul(finding->id, NULL, 10) : SIZE_MAX;
        if (index > fuzz->passed || !findings_alike(finding, fuzz->wanted))
            continue;
        observation_free(&fuzz->failure);
        fuzz->failure = (struct observation){.outcome = OUTCOME_MEMORY};
        fuzz->failed = fuzz->found = true;
        fuzz->passed = index;
    }
    triage_free(&triage);
    free(indexes.items);
}

/* A day of fuzzing runs a hundred million programs, which would fill memory and disk. So nothing is
 * kept of those that pass: their ids are not interned, and the log of a clean launch is removed. */
void fuzz_batch_run(struct fuzz_batch *fuzz)
{
    struct numbered {
        struct test_case each;
        char id[40];
    } *cases = allocate(fuzz->count, sizeof *cases);
    struct job *job = fuzz->job;
    struct running_batch running = {{job, .pass = fuzz->valgrind ? PASS_VALGRIND : PASS_NATIVE,
                                     .impatient = fuzz->impatient, .on_progress = on_progress},
                                    fuzz};
    struct batch *batch = &running.batch;
    const size_t observed_before = job->run->observations.count + job->run->findings.count;
    const size_t launches_before = job->launches;

    for (size_t i = 0; i < fuzz->count; i++) {
        snprintf(cases[i].id, sizeof cases[i].id, "c_fuzz/%s%" PRIu64, fuzz_series(fuzz->first + i),
                 fuzz->first + i);
        cases[i].each = (struct test_case){cases[i].id, .program = fuzz->program,
                                           .holder = fuzz->program, .runner = "world"};
        PUSH(&batch->cases, &cases[i].each);
    }
    batch_run(batch);
    count_passes(fuzz, &batch->launch.stream, batch->reached);
    if (!interrupted() && (fuzz->passed < batch->reached || batch->fate == BATCH_CASE_BROKE_IT))
        take_failure(fuzz, batch);
    if (fuzz->wanted)
        look_for_finding(fuzz, batch);
    else if (fuzz->valgrind && job_goes_on(job))
        fuzz->leak_checked = memory_record(batch, false);
    if (!fuzz->failed && !job->stack.problem && job->launches == launches_before + 1 &&
        job->run->observations.count + job->run->findings.count == observed_before) {
        directory_drop_launch(job->run, batch->log);
        job->launches = launches_before;
    }
    batch_free(batch);
    free(cases);
}
