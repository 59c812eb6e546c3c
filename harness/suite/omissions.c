#include "harness/suite/omissions.h"

#include "common/traits.h"
#include "harness/judge/hints.h"
#include "harness/judge/pending.h"
#include "harness/suite/covering.h"

static bool leaves_to_sm(const struct job *job)
{
    return job->options.sm_runs_too && !equal(base_transport(job->stack.transport), "sm");
}

static const char *why_omitted(const struct job *job, const struct test_case *each)
{
    if (each->ranks && site_refusal(job->site, (int)each->ranks))
        return site_refusal(job->site, (int)each->ranks);
    if (!leaves_to_sm(job))
        return NULL;
    if (rc_condition_holds("carrier=none", each->traits))
        return "it does not depend on the transport, and runs over sm";
    if (job->stack.carriers[each->flavour].path == PATH_BYPASSED &&
        each->flavour != FLAVOUR_CREATE && !each->at_startup)
        return "its window would bypass this transport; it runs over sm";
    return NULL;
}

/* Some libraries send each piece of a datatype, and each element that has padding, on its own. Over
 * a network such a case takes as long as a thousand others. */
static bool is_dear(const struct job *job, const struct test_case *each)
{
    return !job->transport->shared_memory && each->traits &&
           (rc_condition_holds("pieces=1000..", each->traits) ||
            rc_condition_holds("padded=yes elements=1000..", each->traits));
}

static void omit(struct job *job, const struct test_case *each, enum pass pass,
                 enum outcome outcome, const char *why)
{
    struct observation seen = {each->id, job->stack.transport, .outcome = outcome, .pass = pass};

    details_for(&seen)->message = why;
    job_observe(job, &seen);
}

void omissions_record(struct job *job)
{
    struct covering dear = covering_open(job->options.full ? "call" : "");

    FOR_EACH (each, job->plan) {
        const char *why = why_omitted(job, each);
        const bool is_spare = !why && job_samples(job) && is_dear(job, each) &&
                              stack_bears_on(&job->stack, each) && !covering_picks(&dear, each);
        if ((!why && !is_spare) || job_pending(job, each) == PENDING_NONE)
            continue;
        omit(job, each, PASS_NATIVE, why ? OUTCOME_SKIP : OUTCOME_NOT_RUN,
             or_else(why, "sampled: it moves a thousand pieces or more, and others that do have "
                          "its traits; --no-sampling runs it"));
    }
    covering_free(&dear);
    journal_commit(job->journal);
}

/* The entry that describes how the case's heap grew, or NULL. */
static const struct rule *known_growth(const struct job *job, const struct test_case *each)
{
    const struct observation *seen =
        first_observation(job->run, run_case(job->run, each->id), job->stack.transport);

    if (!seen || seen->outcome != OUTCOME_LEAK || hint_is_new(&job->rules, job->run, seen))
        return NULL;
    return explain_failure(&job->rules, each, seen, main_failure(seen)).rule;
}

/* A case that grew has leak checks of its own under Valgrind, which cost as much as hundreds of
 * other cases. One is enough to show whose blocks a known growth has. A start of MPI costs as much,
 * and what a transport leaks there, it leaks at any level of thread support. */
static const char *why_spared_valgrind(const struct job *job, const struct test_case *each,
                                       struct table *shown)
{
    const struct rule *rule = known_growth(job, each);

    if (rule && (*table_at(shown, rule->entry->place))++ > 0)
        return "sampled: Valgrind looks at another case with the same known growth";
    if (each->at_startup && leaves_to_sm(job) && !job->options.full &&
        rc_condition_holds("level=*", each->traits))
        return "sampled: Valgrind looks at it over sm, and here at plain MPI_Init";
    return NULL;
}

void omissions_record_for_valgrind(struct job *job)
{
    struct table shown = {0};

    FOR_EACH (each, job->plan) {
        const char *why = job_samples(job) ? why_spared_valgrind(job, each, &shown) : NULL;
        if (why && job_pending(job, each) == PENDING_LEAK_CHECK)
            omit(job, each, PASS_VALGRIND, OUTCOME_NOT_RUN, why);
    }
    table_free(&shown);
    journal_commit(job->journal);
}
