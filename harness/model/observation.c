#include "harness/model/observation.h"

#include <stdlib.h>

const char *const pass_names[] = {"native", "valgrind"};
const char ended_by_sanitizer[] = "sanitizer";

int failure_weight(const struct failure *failure)
{
    static const int weights[OUTCOME_COUNT] = {
        [OUTCOME_WRONG] = 1, [OUTCOME_ERROR] = 2, [OUTCOME_HANG] = 7, [OUTCOME_CRASH] = 8};
    const enum check_kind kind = rc_check_kind(failure->check);

    return weights[failure->outcome] + (kind >= CHECK_STRAY ? (int)kind : 0);
}

const struct details *details_of(const struct observation *observation)
{
    static const struct details none;
    return observation->details ? observation->details : &none;
}

struct details *details_for(struct observation *observation)
{
    if (!observation->details)
        observation->details = allocate(1, sizeof *observation->details);
    return observation->details;
}

bool left_blocks(const struct observation *seen)
{
    return seen->origins && !seen->ended_launch &&
           (seen->outcome == OUTCOME_PASS || seen->outcome == OUTCOME_WRONG);
}

void observation_add_failure(struct observation *observation, const struct failure *failure)
{
    struct details *details = details_for(observation);

    PUSH(&details->failures, *failure);
    if (failure->outcome > observation->outcome)
        observation->outcome = failure->outcome;
}

void observation_free(struct observation *observation)
{
    if (observation->details)
        free(observation->details->failures.items);
    free(observation->details);
    observation->details = NULL;
}

const struct failure *main_failure(const struct observation *seen)
{
    const struct failure *worst = NULL;

    FOR_EACH (failure, &details_of(seen)->failures)
        if (!worst || failure_weight(failure) > failure_weight(worst))
            worst = failure;
    return worst;
}
