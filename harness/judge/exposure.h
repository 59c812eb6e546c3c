/* Which of a stack's known bugs a user's program can trigger, by the traits of its calls. */
#ifndef HARNESS_EXPOSURE_H
#define HARNESS_EXPOSURE_H

#include "harness/judge/rules.h"
#include "harness/model/use.h"

/* What the layer saw of a user's program over one stack, in all passes. */
struct exposure {
    const char *id; /* NULL unless the stack ran an MPI program of a user's */
    struct uses uses;
    bool seen;
    bool whole; /* in some launch, the layer saw all that it did */
};

struct exposure exposure_of(const struct run *run, const struct stack *stack);

/* The calls that meet one trigger of the rule, as "MPI_Put at solver.c:42". */
struct strings sites_that_meet(const struct exposure *exposure, const struct rule *rule,
                               const struct trigger *trigger);

/* The bugs of the Fortran bindings that it has loaded. The layer lies below those, so it can
 * neither find nor rule out their triggers. */
struct strings bugs_of_bindings(const struct exposure *exposure, const struct rules *rules);

#endif
