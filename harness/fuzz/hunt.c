#include "harness/fuzz/hunt.h"

#include "harness/job/batch.h"
#include "harness/job/memory.h"
#include "harness/memory/triage.h"
#include "harness/store/directory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* The batch comes first, so that a pointer to it is one to the whole. */
struct chase {
    struct batch batch;
    struct hunt *hunt;
};

static void count_passes(struct hunt *hunt, const struct stream *stream, size_t settled)
{
    for (; hunt->passed < settled; hunt->passed++) {
        const struct case_log *log = &stream->cases[hunt->passed];
        if (log->failures.count > 0 || log->trouble)
            break;
        hunt->skipped += log->skip != NULL;
    }
}

static bool on_progress(struct launch *launch, void *context)
{
    struct chase *chase = context;
    struct hunt *hunt = chase->hunt;
    const size_t settled = batch_settled(&chase->batch);

    count_passes(hunt, &launch->stream, settled);
    /* Once all have passed, there is no need to wait for MPI_Finalize. */
    chase->batch.seen_enough =
        !hunt->valgrind && (hunt->passed < settled || settled == hunt->count ||
                            (hunt->deadline > 0 && now() > hunt->deadline));
    return !chase->batch.seen_enough;
}

static void take_failure(struct hunt *hunt, const struct batch *batch)
{
    hunt->failure = batch_observation(batch, hunt->passed);
    hunt->failure.id = intern(hunt->failure.id);
    hunt->failed = rc_is_failure(hunt->failure.outcome);
    if (hunt->failed)
        return;
    job_give_up(hunt->job, format("%s: %s", hunt->failure.id, details_of(&hunt->failure)->trouble));
    observation_free(&hunt->failure);
}

/* The two generators take turns: one is stronger in arguments, and the other in contexts. */
const char *hunt_series(uint64_t number)
{
    enum { PROGRAMS_A_TURN = 500 };
    return number / PROGRAMS_A_TURN % 2 ? "context/" : "";
}

bool findings_alike(const struct finding *a, const struct finding *b)
{
    return (equal(a->kind, b->kind) || (is_lost_kind(a->kind) && is_lost_kind(b->kind))) &&
           equal(a->owner, b->owner) && equal(a->frames, b->frames) &&
           (equal(a->call, b->call) || (!a->stripped && !b->stripped));
}

static void seek_finding(struct hunt *hunt, const struct batch *batch)
{
    struct strings places = {0};
    struct triage triage = {.ids = &places, .mpi = hunt->job->stack.mpi};

    for (size_t i = 0; i < hunt->count; i++)
        PUSH(&places, format("%zu", i));
    triage_read_launch(&triage, batch->launch.directory, batch->launch.np);
    FOR_EACH (finding, &triage.findings) {
        const size_t place = finding->id ? strtoul(finding->id, NULL, 10) : SIZE_MAX;
        if (place > hunt->passed || !findings_alike(finding, hunt->sought))
            continue;
        observation_free(&hunt->failure);
        hunt->failure = (struct observation){.outcome = OUTCOME_MEMORY};
        hunt->failed = hunt->found = true;
        hunt->passed = place;
    }
    triage_free(&triage);
    free(places.items);
}

/* A day has a hundred million programs, so nothing is kept of those that pass, not even their ids.
 */
void hunt_run(struct hunt *hunt)
{
    struct numbered {
        struct test_case each;
        char id[40];
    } *cases = allocate(hunt->count, sizeof *cases);
    struct job *job = hunt->job;
    struct chase chase = {{job, .pass = hunt->valgrind ? PASS_VALGRIND : PASS_NATIVE,
                           .impatient = hunt->impatient, .on_progress = on_progress},
                          hunt};
    struct batch *batch = &chase.batch;
    const size_t observed_before = job->run->observations.count + job->run->findings.count;
    const size_t launches_before = job->launches;

    for (size_t i = 0; i < hunt->count; i++) {
        snprintf(cases[i].id, sizeof cases[i].id, "c_fuzz/%s%" PRIu64, hunt_series(hunt->first + i),
                 hunt->first + i);
        cases[i].each = (struct test_case){cases[i].id, .program = hunt->program,
                                           .holder = hunt->program, .runner = "world"};
        PUSH(&batch->cases, &cases[i].each);
    }
    batch_run(batch);
    count_passes(hunt, &batch->launch.stream, batch->reached);
    if (!interrupted() && (hunt->passed < batch->reached || batch->fate == BATCH_CASE_BROKE_IT))
        take_failure(hunt, batch);
    if (hunt->sought)
        seek_finding(hunt, batch);
    else if (hunt->valgrind && job_goes_on(job))
        hunt->leak_checked = memory_record(batch, false);
    if (!hunt->failed && !job->stack.problem && job->launches == launches_before + 1 &&
        job->run->observations.count + job->run->findings.count == observed_before) {
        directory_drop_launch(job->run, batch->log);
        job->launches = launches_before;
    }
    batch_free(batch);
    free(cases);
}
