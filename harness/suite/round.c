#include "harness/suite/round.h"

enum { MOST_SIDE_BY_SIDE = 6 };

struct round {
    const struct lanes *lanes;
    struct suspects *suspects;
    size_t launches; /* that have started and not ended */
};

static bool starts_mpi_itself(const struct lane *lane)
{
    return lane->cases.items[0]->at_startup;
}

/* Under Valgrind a start takes all of the cores, and only on this host can ranks be held back. */
static bool has_company(const struct lane *lane)
{
    return lane->pass == PASS_NATIVE && lane->job->site->local;
}

/* A launch that starts would take cores from one that has its turn. A lane with the same hazard
 * may be left out once the other has shown it. */
static bool may_start_beside(const struct lane *lane, const struct lane *other)
{
    if (!has_company(lane) || starts_mpi_itself(lane) != starts_mpi_itself(other))
        return false;
    return starts_mpi_itself(lane) ||
           (!launch_has_turn(&other->batch->launch) && !launch_awaits_turn(&other->batch->launch) &&
            (!lane->hazard || lane->hazard != other->hazard));
}

static bool may_start(const struct round *round, const struct lane *lane)
{
    if (lane->batch || lane->rests || lane->cases.count == 0 ||
        round->launches == MOST_SIDE_BY_SIDE)
        return false;
    FOR_EACH (other, round->lanes)
        if (other->batch && !may_start_beside(lane, other))
            return false;
    return true;
}

static void start_launches(struct round *round)
{
    FOR_EACH (lane, round->lanes) {
        if (!may_start(round, lane))
            continue;
        lane->rests =
            !lane_start(lane, round->suspects, has_company(lane) && !starts_mpi_itself(lane));
        round->launches += !lane->rests;
    }
}

static void pass_the_turn(const struct round *round)
{
    struct launch *next = NULL;

    FOR_EACH (lane, round->lanes) {
        struct launch *launch = lane->batch ? &lane->batch->launch : NULL;
        if (launch && (launch_has_turn(launch) || launch_is_starting(launch)))
            return;
        if (launch && !next && launch_awaits_turn(launch))
            next = launch;
    }
    if (next)
        launch_give_turn(next);
}

void round_run(const struct lanes *lanes, struct suspects *suspects)
{
    struct round round = {lanes, suspects, 0};

    FOR_EACH (lane, lanes)
        lane->rests = false;
    for (start_launches(&round); round.launches > 0; start_launches(&round)) {
        const size_t among = round.launches;
        FOR_EACH (lane, lanes) {
            if (!lane->batch)
                continue;
            round.launches -= !lane_step(lane, suspects, among);
            pass_the_turn(&round);
        }
    }
}
