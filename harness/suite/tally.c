#include "harness/suite/tally.h"

#include "harness/judge/causes.h"
#include "harness/judge/hints.h"

static struct tally *tally_for(struct tallies *tallies, const struct rule *rule,
                               const struct test_case *each, enum outcome outcome)
{
    FOR_EACH (tally, tallies)
        if (tally->rule == rule && (rule || (tally->outcome == outcome &&
                                             equal(test_of(tally->last_id), test_of(each->id)))))
            return tally;
    PUSH(tallies, (struct tally){rule, .condition = each->traits});
    return LAST(tallies);
}

void tallies_count(struct tallies *tallies, const struct job *job, const struct observation *seen)
{
    const struct ruling ruling = explain_breakdown(&job->rules, job->run, seen);
    const struct test_case *each = &run_case(job->run, seen->id)->each;

    if (ruling.verdict == VERDICT_OK || each->advisory || !each->planned || !each->traits ||
        seen->rerun)
        return;
    /* A new failure can have a rule too: that of a similar bug in another release. */
    struct tally *tally =
        tally_for(tallies, ruling.verdict == VERDICT_NEW ? NULL : ruling.rule, each, seen->outcome);
    tally->condition = common_traits(tally->condition, each->traits);
    tally->last_id = each->id;
    tally->outcome = seen->outcome;
    tally->count++;
}

struct tallies tallies_so_far(const struct job *job, enum pass pass)
{
    struct tallies tallies = {0};

    FOR_EACH (seen, &job->run->observations)
        if (seen->ended_launch && equal(seen->transport, job->stack.transport) &&
            (seen->pass == pass || !hint_is_new(&job->rules, job->run, seen)))
            tallies_count(&tallies, job, seen);
    return tallies;
}
