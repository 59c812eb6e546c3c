/* Runs a case that starts and ends MPI itself. Nothing here calls MPI. */
#include "support/api/lifecycle.h"
#include "support/runtime/check.h"
#include "support/runtime/runner.h"
#include "support/runtime/usage.h"

#include <stdlib.h>

/* For cases that never learn their rank from MPI. */
static int rank_from_launcher(void)
{
    static const char *const names[] = {"PMIX_RANK", "PMI_RANK", "SLURM_PROCID", "PALS_RANKID"};
    for (size_t i = 0; i < RC_COUNT(names); i++) {
        const char *value = getenv(names[i]);
        if (value)
            return (int)strtol(value, NULL, 10);
    }
    return 0;
}

static void print_tap(const struct rc_plan *plan, const char *skip, const struct rc_tally *tally)
{
    rc_tap("1..%zu", plan->count);
    for (size_t i = 0; i < plan->count; i++) {
        char id[RC_MAX_ID];
        rc_entry_id(&plan->entries[i], id);
        if (i > 0 || skip)
            rc_tap("ok %zu - %s # SKIP %s", i + 1, id,
                   i > 0 ? "MPI starts once in a process; select this case with --case" : skip);
        else
            rc_tap("%s 1 - %s", tally->failed ? "not ok" : "ok", id);
    }
}

static int run_first_case(const struct rc_plan *plan)
{
    const struct rc_claim *claim = plan->entries[0].claim;

    rc_watchdog_install();
    const struct rc_case c = rc_case_begin(&plan->entries[0], 0);
    rc_skip_reason = claim->precondition ? claim->precondition(&c) : NULL;
    if (!rc_skip_reason)
        claim->run(&c);
    const char *skip = rc_skip_reason;
    if (skip)
        rc_record("skip\t%s", skip);
    if (!skip && !rc_tally().checked)
        rc_trouble("the case checked nothing");
    rc_usage_record();
    rc_record("end\t0");

    const struct rc_tally tally = rc_tally();
    const int rank = rc_world_rank >= 0 ? rc_world_rank : rank_from_launcher();
    if (rank == 0)
        print_tap(plan, skip, &tally);
    if (tally.failed)
        rc_tap("# rank %d: %s", rank, tally.message);
    if (skip)
        return rc_under_harness() ? EXIT_SUCCESS : RC_EXIT_SKIP;
    return tally.failed && !rc_under_harness() ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct rc_runner rc_on_its_own = {.name = "own", .run = run_first_case};
