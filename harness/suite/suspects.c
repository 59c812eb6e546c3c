#include "harness/suite/suspects.h"

#include "harness/suite/sampling.h"

#include <stdlib.h>

enum { MOST_SUSPECTS = 48 };

struct suspect {
    struct batch *batch;
    const struct rule *hazard;
    size_t stuck; /* the index of its case; that after the last for a stall at exit */
};

bool suspects_have_room(const struct suspects *suspects)
{
    return suspects->count < MOST_SUSPECTS;
}

size_t suspects_add(struct suspects *suspects, struct batch *batch, const struct rule *hazard)
{
    const size_t stuck = batch_settled(batch);

    batch->cases.count = batch->launch.stream.case_count;
    launch_pause(&batch->launch);
    PUSH(suspects, (struct suspect){batch, hazard, stuck});
    if (stuck == batch->cases.count)
        return stuck;
    sampling_suspect(batch->job, batch->cases.items[stuck], hazard);
    return stuck + 1;
}

/* It was only a pause, and other launches have run the cases that follow. */
static bool is_cleared(const struct suspect *suspect)
{
    const struct batch *batch = suspect->batch;

    return batch_settled(batch) > suspect->stuck && suspect->stuck + 1 < batch->cases.count &&
           !batch->launch.stream.broken;
}

static enum omen omen_of(const struct suspect *suspect)
{
    const struct batch *batch = suspect->batch;

    if (suspect->stuck == batch->cases.count)
        return OMEN_NONE;
    return sampling_omen(batch->job, batch->cases.items[suspect->stuck], suspect->hazard,
                         &batch->launch.stream);
}

static void hear(const struct suspect *suspect)
{
    struct batch *batch = suspect->batch;

    batch->launch.omen = OMEN_NONE;
    launch_continue(&batch->launch);
    while (launch_step(&batch->launch)) {
        batch->launch.omen = omen_of(suspect);
        if (batch->launch.ending != ENDED_BY_ITSELF)
            continue;
        batch->seen_enough = is_cleared(suspect);
        if (batch->seen_enough || batch->job->stopped)
            launch_cut_short(&batch->launch);
    }
    batch->seen_enough = batch->seen_enough && !batch->launch.stream.broken;
    batch_decide_fate(batch);
    batch_record(batch, batch_observed(batch), false);
    if (batch->fate == BATCH_CASE_BROKE_IT)
        sampling_count(batch->job, LAST(&batch->job->run->observations));
    journal_commit(batch->job->journal);
    batch_free(batch);
    free(batch);
}

void suspects_hear(struct suspects *suspects, struct job *job)
{
    FOR_EACH (suspect, suspects)
        hear(suspect);
    free(suspects->items);
    *suspects = (struct suspects){0};
    sampling_drop_suspicions(job);
}
