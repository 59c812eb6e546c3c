#include "harness/drive/sampling.h"

#include "common/traits.h"
#include "harness/bugs/causes.h"
#include "harness/bugs/debt.h"

/* A known bug need only show that it is still there; a crash twice, since it costs little. Without
 * an entry, the group is a guess from what the failures have in common, so it takes as many as half
 * a minute buys. */
enum { KNOWN_HANGS = 1, KNOWN_CRASHES = 2, NEW_HANGS = 3, NEW_CRASHES = 150 };

static struct tally *tally_for(struct job *job, const char *key)
{
    FOR_EACH (tally, &job->tallies)
        if (equal(tally->key, key))
            return tally;
    PUSH(&job->tallies, (struct tally){.key = key});
    return LAST(&job->tallies);
}

void sampling_count(struct job *job, const struct observation *seen)
{
    const struct ruling ruling = explain_breakdown(&job->rules, job->run, seen);
    const struct test_case *each = &run_case(job->run, seen->id)->each;

    if (ruling.verdict == VERDICT_OK || each->advisory || !each->planned || !each->traits)
        return;
    struct tally *tally =
        tally_for(job, ruling.rule ? ruling.rule->entry->place
                                   : format("%d %s", seen->outcome, test_of(seen->id)));
    tally->rule = ruling.rule;
    tally->condition = common_traits(or_else(tally->condition, each->traits), each->traits);
    tally->sample = seen->id;
    tally->outcome = seen->outcome;
    tally->count++;
}

static bool stands_for(const struct tally *tally, const struct test_case *each, enum pass pass)
{
    const bool hang = tally->outcome == OUTCOME_HANG;

    if (!tally->rule)
        return tally->count >= (hang ? NEW_HANGS : NEW_CRASHES) &&
               rc_condition_holds(tally->condition, each->traits);
    return tally->count >= (hang ? KNOWN_HANGS : KNOWN_CRASHES) &&
           tally->rule->entry->passes >> pass & 1 && rule_covers(tally->rule, each);
}

/* Nothing else checks start-up for leaks, so none of those cases stands for another. */
static const struct tally *stand_in_for(const struct job *job, const struct test_case *each,
                                        enum pass pass)
{
    if (job->options.full || job->options.no_sampling || each->at_startup)
        return NULL;
    FOR_EACH (tally, &job->tallies)
        if (stands_for(tally, each, pass))
            return tally;
    return NULL;
}

void sampling_leave_out(struct job *job, struct cases *cases, enum pass pass)
{
    size_t kept = 0;

    FOR_EACH (each, cases) {
        const struct tally *tally = stand_in_for(job, *each, pass);
        if (!tally) {
            cases->items[kept++] = *each;
            continue;
        }
        struct observation seen = {(*each)->id, job->stack.transport, .outcome = OUTCOME_NOT_RUN,
                                   .pass = pass};
        account_for(&seen)->stand_in = tally->sample;
        seen.account->message =
            format("sampled: %s stands for it, with the outcome %s; --no-sampling runs it",
                   tally->sample, rc_outcome_names[tally->outcome]);
        job_observe(job, &seen);
    }
    cases->count = kept;
    journal_commit(job->journal);
}
