#include "harness/drive/omissions.h"

#include "common/traits.h"
#include "harness/bugs/debt.h"

static bool leaves_to_shared_memory(const struct job *job)
{
    return job->options.sm_runs_too && !job->transport->shared_memory;
}

static const char *why_omitted(const struct job *job, const struct test_case *each)
{
    if (each->ranks && site_refusal(job->site, (int)each->ranks))
        return site_refusal(job->site, (int)each->ranks);
    if (!leaves_to_shared_memory(job))
        return NULL;
    if (rc_condition_holds("carrier=none", each->traits))
        return "it does not depend on the transport, and runs over sm";
    if (job->stack.carriers[each->flavour].path == PATH_BYPASSED &&
        each->flavour != FLAVOUR_CREATE && !each->at_startup)
        return "its window would bypass this transport; it runs over sm";
    return NULL;
}

void omissions_record(struct job *job)
{
    FOR_EACH (each, job->plan) {
        const char *why = why_omitted(job, each);
        if (!why || case_debt(&job->rules, job->run, &job->stack, run_case(job->run, each->id)) ==
                        DEBT_NONE)
            continue;
        struct observation seen = {each->id, job->stack.transport, .outcome = OUTCOME_SKIP};
        account_for(&seen)->message = why;
        job_observe(job, &seen);
    }
    journal_commit(job->journal);
}
