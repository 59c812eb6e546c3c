#include "harness/suite/lane.h"

#include "harness/job/memory.h"
#include "harness/job/progress.h"
#include "harness/judge/pending.h"
#include "harness/launch/breakdown.h"
#include "harness/suite/sampling.h"

#include <stdlib.h>
#include <string.h>

/* Well within what the marks in Valgrind's stacks can number. It also bounds the work that an
 * interrupted Valgrind launch loses. */
enum { MOST_CASES_A_LAUNCH = 20000 };

/* Each costs a launch, and one is enough to make the run untrusted. A few tell which cases use it.
 */
enum { MOST_UNKNOWN_INSTRUCTIONS = 8 };

/* Valgrind has its say only when the launch ends, as does a case that starts MPI itself. */
static bool on_progress(struct launch *launch, void *context)
{
    struct batch *batch = context;
    struct job *job = batch->job;

    if (batch->pass == PASS_NATIVE && !batch->cases.items[0]->at_startup &&
        !launch_size_problem(launch)) {
        batch_record(batch, batch_settled(batch), false);
        journal_commit(job->journal);
    }
    progress_show(job->stack.transport, batch->pass, job->done + launch->stream.ended, job->total);
    return !job->stopped;
}

static bool is_owed(const struct lane *lane, const struct test_case *each)
{
    return job_pending(lane->job, each) ==
           (lane->pass == PASS_NATIVE ? PENDING_NATIVE_RUN : PENDING_LEAK_CHECK);
}

/* A case that has trouble of its own would have it again. */
static bool goes_again(const struct lane *lane, const struct batch *batch, size_t index)
{
    const bool broke_it = batch->fate == BATCH_CASE_BROKE_IT && index == batch->reached;

    if (index >= batch->cases.count || (index >= batch->reached && !broke_it))
        return true;
    if (batch->launch.stream.cases[index].trouble ||
        (broke_it && !batch->cases.items[0]->at_startup))
        return false;
    return lane->pass == PASS_VALGRIND && lane->missed_checks < LEAK_CHECK_ATTEMPTS &&
           is_owed(lane, lane->cases.items[index]);
}

static void note_breakdown(struct job *job)
{
    const struct observation *seen = LAST(&job->run->observations);

    sampling_count(job, seen);
    if (details_of(seen)->trouble == unknown_instruction &&
        ++job->unknown_instructions > MOST_UNKNOWN_INSTRUCTIONS)
        job_give_up(job, unknown_instruction);
}

static void conclude(struct lane *lane, struct batch *batch)
{
    struct job *job = lane->job;
    size_t kept = 0;

    batch_decide_fate(batch);
    if (lane->pass == PASS_NATIVE)
        batch_record(batch, batch_observed(batch), false);
    else if (batch->fate == BATCH_CUT_SHORT || memory_record(batch, true))
        lane->missed_checks = 0;
    else if (batch->fate != BATCH_CASE_BROKE_IT || batch->cases.items[0]->at_startup)
        lane->missed_checks++;
    if (batch->fate == BATCH_CASE_BROKE_IT && batch->recorded > batch->reached)
        note_breakdown(job);
    journal_commit(job->journal);

    for (size_t i = 0; i < lane->cases.count; i++)
        if (goes_again(lane, batch, i))
            lane->cases.items[kept++] = lane->cases.items[i];
    job->done += lane->cases.count - kept;
    lane->cases.count = kept;
    if (lane->missed_checks == LEAK_CHECK_ATTEMPTS)
        lane->missed_checks = 0;
    batch_free(batch);
    free(batch);
}

/* Processes on other hosts cannot be stopped, and under Valgrind the cases before would lose their
 * leak check. */
static bool is_suspect(const struct lane *lane, const struct launch *launch)
{
    return lane->pass == PASS_NATIVE && launch->site->local && launch_seems_deadlocked(launch);
}

static void leave_to_suspects(struct lane *lane, struct batch *batch, struct suspects *suspects)
{
    const size_t taken = suspects_add(suspects, batch, lane->hazard);

    lane->cases.count -= taken;
    memmove(lane->cases.items, lane->cases.items + taken,
            lane->cases.count * sizeof(const struct test_case *));
    lane->job->done += taken;
}

static struct batch *start_batch(const struct lane *lane, size_t count, bool held)
{
    struct batch *batch = allocate(1, sizeof *batch);

    *batch =
        (struct batch){lane->job, .pass = lane->pass, .held = held, .on_progress = on_progress};
    for (size_t i = 0; i < count && i < MOST_CASES_A_LAUNCH; i++)
        PUSH(&batch->cases, lane->cases.items[i]);
    batch_start(batch);
    return batch;
}

static size_t ready_cases(struct lane *lane)
{
    const size_t before = lane->cases.count;

    sampling_leave_out(lane->job, &lane->cases, lane->hazard, lane->pass);
    lane->job->total -= before - lane->cases.count;
    return sampling_put_off(lane->job, &lane->cases, lane->hazard, lane->pass);
}

bool lane_start(struct lane *lane, const struct suspects *suspects, bool held)
{
    const size_t count =
        job_goes_on(lane->job) && suspects_have_room(suspects) ? ready_cases(lane) : 0;

    lane->batch = count > 0 ? start_batch(lane, count, held) : NULL;
    return count > 0;
}

bool lane_step(struct lane *lane, struct suspects *suspects, size_t among)
{
    struct batch *batch = lane->batch;

    /* Another launch may have become a suspect while this one waited for its turn. */
    batch->launch.omen = sampling_omen_of_lane(lane->job, lane->hazard);
    if (!launch_step_among(&batch->launch, among)) {
        lane->batch = NULL;
        conclude(lane, batch);
    } else if (is_suspect(lane, &batch->launch)) {
        lane->batch = NULL;
        leave_to_suspects(lane, batch, suspects);
    }
    return lane->batch != NULL;
}
