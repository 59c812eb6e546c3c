/* How a launch of a user's program began and ended, by its launcher and by the layer. */
#ifndef HARNESS_CONDUCT_H
#define HARNESS_CONDUCT_H

#include "harness/exec/places.h"
#include "harness/launch/launch.h"

struct story {
    const struct launch *launch;
    struct notebooks notebooks;
    struct places places;
};

/* Says so if the ranks were not one job of the right size on that library; otherwise NULL. */
const char *job_problem(const struct story *story, const struct stack *stack);

/* Adds the failure, or makes it a skip. */
void observe_ending(struct observation *seen, const struct story *story);

/* "rank 0 in MPI_Recv at a.c:9; ranks 1, 2 after MPI_Barrier at a.c:7" */
const char *whereabouts(const struct story *story);

#endif
