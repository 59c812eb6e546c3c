#include "harness/suite/pass.h"

#include "harness/job/progress.h"
#include "harness/judge/hints.h"
#include "harness/judge/pending.h"
#include "harness/suite/confirm.h"
#include "harness/suite/omissions.h"
#include "harness/suite/round.h"
#include "harness/suite/sampling.h"

#include <stdlib.h>
#include <string.h>

static struct lane *lane_for(struct lanes *lanes, struct job *job, const struct test_case *each,
                             const struct rule *hazard, enum pass pass)
{
    FOR_EACH (lane, lanes) {
        const struct test_case *first = lane->cases.items[0];
        if (!each->at_startup && lane->hazard == hazard && equal(first->runner, each->runner) &&
            equal(first->holder, each->holder) && job_ranks(job, first) == job_ranks(job, each))
            return lane;
    }
    PUSH(lanes, (struct lane){job, .pass = pass, .hazard = hazard, .order = lanes->count});
    return LAST(lanes);
}

/* Natively, cases that an entry expects to end their launch get a lane of their own, since they may
 * also damage memory that others would trip over. Valgrind reports such damage where it is done,
 * and its launches are dear. But one that breaks down starts again from the beginning, so they
 * lead. */
static void add_to_lanes(struct lanes *lanes, struct job *job, const struct test_case *each,
                         enum pass pass)
{
    const struct rule *hazard = hint_hazard(&job->rules, each, pass);
    const bool leads = pass == PASS_VALGRIND && hazard;
    struct cases *cases = &lane_for(lanes, job, each, leads ? NULL : hazard, pass)->cases;

    PUSH(cases, each);
    if (leads) {
        memmove(cases->items + 1, cases->items,
                (cases->count - 1) * sizeof(const struct test_case *));
        cases->items[0] = each;
    }
}

/* Natively, expected hangs come first, so that their time-out passes while the rest runs, and then
 * the cases that find most. Launchers linger after a crash at start-up, so the others follow it.
 * Under Valgrind start-up comes first, so that its findings are known when they turn up again. */
static int place_of(const struct lane *lane)
{
    if (lane->cases.items[0]->at_startup)
        return lane->pass == PASS_VALGRIND ? 0 : lane->hazard ? 4 : 5;
    if (!lane->hazard)
        return 2;
    return entry_lists(lane->hazard->entry, OUTCOME_HANG) ? 1 : 3;
}

static int compare_lanes(const void *a, const void *b)
{
    const struct lane *x = a;
    const struct lane *y = b;

    return place_of(x) != place_of(y) ? place_of(x) - place_of(y) : x->order < y->order ? -1 : 1;
}

static struct lanes lanes_of(struct job *job, enum pass pass)
{
    const enum pending owed = pass == PASS_NATIVE ? PENDING_NATIVE_RUN : PENDING_LEAK_CHECK;
    struct lanes lanes = {0};

    job->done = job->total = 0;
    FOR_EACH (each, job->plan) {
        if (job_pending(job, each) != owed)
            continue;
        add_to_lanes(&lanes, job, each, pass);
        job->total++;
    }
    SORT(&lanes, compare_lanes);
    return lanes;
}

static void run_lanes(struct job *job, const struct lanes *lanes)
{
    for (bool more = true; more && job_goes_on(job);) {
        struct suspects suspects = {0};
        round_run(lanes, &suspects);
        suspects_hear(&suspects, job);
        more = false;
        FOR_EACH (lane, lanes)
            more = more || lane->cases.count > 0;
    }
}

static void run_pass(struct job *job, enum pass pass)
{
    const double start = now();
    struct lanes lanes = lanes_of(job, pass);

    if (lanes.count > 0 && job_goes_on(job)) {
        run_lanes(job, &lanes);
        confirm_new_failures(job, pass);
        progress_pass_over(job->stack.transport, pass, job->done, now() - start);
    }
    FOR_EACH (lane, &lanes)
        free(lane->cases.items);
    free(lanes.items);
}

void passes_run(struct job *job)
{
    /* A resumed run goes on sampling where it left off. */
    FOR_EACH (seen, &job->run->observations)
        if (seen->ended_launch && equal(seen->transport, job->stack.transport))
            sampling_count(job, seen);
    omissions_record(job);
    run_pass(job, PASS_NATIVE);
    omissions_record_for_valgrind(job);
    run_pass(job, PASS_VALGRIND);
    job_finish(job, !job->stopped);
}
