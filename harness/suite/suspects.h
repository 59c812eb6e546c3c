/* Launches that seem deadlocked. A hang takes the whole time-out to prove, and polling ranks would
 * hold the cores all that time. So a suspect is stopped in the case that it is stuck in, the other
 * cases go on without it, and it gets its cores back for a hearing once they are through. */
#ifndef HARNESS_SUSPECTS_H
#define HARNESS_SUSPECTS_H

#include "harness/job/batch.h"

struct suspects {
    VECTOR_OF(struct suspect);
};

/* Each keeps its processes and their memory. */
bool suspects_have_room(const struct suspects *suspects);

/* Takes over the batch, and returns the number of its leading cases that it answers for. */
size_t suspects_add(struct suspects *suspects, struct batch *batch, const struct rule *hazard);

/* Follows each to its end, and records what it shows. */
void suspects_hear(struct suspects *suspects, struct job *job);

#endif
