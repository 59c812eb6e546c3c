#include "harness/suite/queue.h"

#include "harness/job/memory.h"
#include "harness/job/self_reports.h"
#include "harness/judge/hints.h"
#include "harness/launch/breakdown.h"
#include "harness/suite/omissions.h"

#include <stdlib.h>
#include <string.h>

/* A transport's cases are cut into queues of this size, so that several cores can work on them. It
 * is a few seconds of work, beside which the start of a launch is small. */
enum { MOST_CASES_A_LAUNCH = 8000 };

/* Each costs a launch, and one is enough to make the run untrusted. A few tell which cases use it.
 */
enum { MOST_UNKNOWN_INSTRUCTIONS = 8 };

static bool can_join(const struct queue *queue, const struct queue *wanted,
                     const struct test_case *each)
{
    const struct test_case *first = queue->cases.items[0];

    /* The cases of an entry stay together, since one failure among them stands for all. */
    if (queue->job != wanted->job || queue->expected_fatal != wanted->expected_fatal ||
        each->at_startup || (!queue->expected_fatal && queue->cases.count >= MOST_CASES_A_LAUNCH))
        return false;
    return equal(first->runner, each->runner) && equal(first->holder, each->holder) &&
           job_ranks(queue->job, first) == job_ranks(queue->job, each) &&
           (first->advisory == each->advisory || queue->pass == PASS_VALGRIND);
}

static struct cases *cases_for(struct queues *queues, const struct queue *wanted,
                               const struct test_case *each)
{
    FOR_EACH (queue, queues)
        if (can_join(queue, wanted, each))
            return &queue->cases;
    PUSH(queues, *wanted);
    return &LAST(queues)->cases;
}

/* A case that is expected to end its launch may also damage memory, which later cases would trip
 * over. So natively each such entry has a queue of its own. Valgrind reports that damage where it
 * is done, and its launches are expensive, so there the case only goes first: a launch that breaks
 * down has no leak check, and the cases before the breakdown have to run again. */
void queues_add_pending(struct queues *queues, struct job *job, enum pass pass)
{
    FOR_EACH (each, job->plan) {
        if (!job_is_pending(job, each, pass))
            continue;
        const struct rule *fatal = hint_expected_fatal(&job->rules, each, pass);
        const struct queue wanted = {job, .pass = pass,
                                     .expected_fatal = pass == PASS_NATIVE ? fatal : NULL};
        struct cases *cases = cases_for(queues, &wanted, each);

        PUSH(cases, each);
        if (fatal && pass == PASS_VALGRIND) {
            memmove(cases->items + 1, cases->items,
                    (cases->count - 1) * sizeof(const struct test_case *));
            cases->items[0] = each;
        }
    }
}

/* Results go into the journal as they come, so that a killed run loses none. Under Valgrind, and
 * for a case that starts MPI itself, there is no result before the launch has ended. */
static bool record_progress(struct launch *launch, void *context)
{
    struct batch *batch = context;

    if (batch->pass == PASS_NATIVE && !batch->cases.items[0]->at_startup &&
        !launch_size_problem(launch)) {
        batch_record(batch, batch_settled(batch), false);
        batch_record_origins(batch);
        journal_commit(batch->job->journal);
    }
    return !batch->job->stopped;
}

/* Returns false if the launch missed its leak check for no fault of a case, as by a hang in
 * MPI_Finalize. Only such launches count towards LEAK_CHECK_ATTEMPTS. */
static bool record_launch(struct batch *batch)
{
    if (batch->pass == PASS_NATIVE) {
        batch_record(batch, batch_observed(batch), false);
        batch_record_origins(batch);
        return true;
    }
    return batch->fate == BATCH_CUT_SHORT || memory_record(batch, true) ||
           (batch->fate == BATCH_CASE_BROKE_IT && !batch->cases.items[0]->at_startup);
}

static bool goes_again(const struct queue *queue, const struct batch *batch, size_t index,
                       bool may_retry)
{
    const bool broke_it = batch->fate == BATCH_CASE_BROKE_IT && index == batch->reached;

    if (index >= batch->cases.count || (index >= batch->reached && !broke_it))
        return true;
    /* A case that had trouble of its own would have it again. */
    if (batch->launch.stream.cases[index].trouble ||
        (broke_it && !batch->cases.items[0]->at_startup))
        return false;
    return queue->pass == PASS_VALGRIND && may_retry &&
           job_is_pending(queue->job, queue->cases.items[index], queue->pass);
}

static void keep_unfinished(struct queue *queue, const struct batch *batch, bool may_retry)
{
    size_t kept = 0;

    for (size_t i = 0; i < queue->cases.count; i++)
        if (goes_again(queue, batch, i, may_retry))
            queue->cases.items[kept++] = queue->cases.items[i];
    queue->cases.count = kept;
}

/* The list of a native launch takes half a megabyte. It is needed only to repeat a new failure with
 * the cases before it, or a failure at exit. */
static bool needs_case_list(const struct batch *batch)
{
    const struct job *job = batch->job;
    const struct observation *end = job->run->observations.items + job->run->observations.count;

    if (batch->pass == PASS_VALGRIND || batch->fate == BATCH_FAILED_AT_EXIT || batch->recorded == 0)
        return true;
    for (const struct observation *seen = end - batch->recorded; seen < end; seen++)
        if (hint_is_new(&job->rules, job->run, seen))
            return true;
    return false;
}

void queue_run(struct queue *queue)
{
    struct job *job = queue->job;
    struct tallies tallies = tallies_so_far(job, queue->pass);
    size_t missed_checks = 0;
    size_t unknown_instructions = 0;

    while (job_goes_on(job)) {
        struct batch batch = {job, .pass = queue->pass, .on_progress = record_progress};

        omit_repeats_of_failures(job, &queue->cases, queue->pass, &tallies);
        if (queue->cases.count == 0)
            break;
        for (size_t i = 0; i < queue->cases.count && i < MOST_CASES_A_LAUNCH; i++)
            PUSH(&batch.cases, queue->cases.items[i]);
        batch_run(&batch);
        const bool has_reports = batch.pass == PASS_NATIVE && self_reports_record(&batch);
        missed_checks = record_launch(&batch) ? 0 : missed_checks + 1;
        journal_commit(job->journal);
        if (batch.fate == BATCH_CASE_BROKE_IT && batch.recorded > batch.reached) {
            const struct observation *seen = LAST(&job->run->observations);

            tallies_count(&tallies, job, seen);
            if (equal(details_of(seen)->trouble, unknown_instruction) &&
                ++unknown_instructions > MOST_UNKNOWN_INSTRUCTIONS)
                job_give_up(job, unknown_instruction);
        }
        if (!has_reports && !needs_case_list(&batch))
            batch_drop_case_list(&batch);
        keep_unfinished(queue, &batch, missed_checks < LEAK_CHECK_ATTEMPTS);
        missed_checks %= LEAK_CHECK_ATTEMPTS;
        batch_free(&batch);
    }
    free(tallies.items);
}
