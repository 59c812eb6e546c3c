#include "harness/drive/hunt.h"

#include "harness/base/process.h"
#include "harness/drive/batch.h"
#include "harness/drive/memory.h"

#include <inttypes.h>
#include <stdlib.h>

/* The batch comes first, so that a pointer to it is one to the whole. */
struct chase {
    struct batch batch;
    struct hunt *hunt;
};

static void count_passes(struct hunt *hunt, const struct stream *stream, size_t settled)
{
    for (; hunt->passed < settled && !is_failure(stream->cases[hunt->passed].outcome);
         hunt->passed++)
        hunt->skipped += stream->cases[hunt->passed].outcome == OUTCOME_SKIP;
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

static void record_findings(const struct batch *batch)
{
    struct findings findings = memory_findings(batch);

    FOR_EACH (finding, &findings)
        job_record_finding(batch->job, finding);
    free(findings.items);
}

void hunt_run(struct hunt *hunt)
{
    struct planned_case *cases = allocate(hunt->count, sizeof *cases);
    struct chase chase = {{hunt->job, .valgrind = hunt->valgrind, .expects_hang = hunt->impatient},
                          hunt};
    struct batch *batch = &chase.batch;

    for (size_t i = 0; i < hunt->count; i++) {
        cases[i] = (struct planned_case){format("c_fuzz/%" PRIu64, hunt->first + i),
                                         "onesided/c_fuzz", .runner = "world", .flavour = "create"};
        PUSH(&batch->cases, &cases[i]);
    }
    batch_launch(batch, on_progress);
    if (batch->fate == BATCH_NEVER_STARTED)
        job_give_up(hunt->job, format("not all ranks started: %s", launch_ending(&batch->launch)));
    count_passes(hunt, &batch->launch.stream, batch->reached);
    hunt->failed =
        !interrupted() && (hunt->passed < batch->reached || batch->fate == BATCH_CASE_BROKE_IT);
    if (hunt->failed)
        hunt->failure = batch_result(batch, hunt->passed);
    if (hunt->valgrind && !hunt->job->stopped && !interrupted())
        record_findings(batch);
    batch_free(batch);
    free(batch->cases.items);
    free(cases);
}
