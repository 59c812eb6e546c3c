/* A site may make the settings of a variant its default, and a user may pass them by hand. The
 * library then runs that variant's code, so the entries that ask for the variant have to hold. */
#ifndef HARNESS_VARIANTS_IN_EFFECT_H
#define HARNESS_VARIANTS_IN_EFFECT_H

#include "harness/launch/launch.h"

/* Adds the control variables that the probe has to read for this. */
void add_variables_of_variants(struct strings *names, const struct library *library);

/* Gives the stack the fact variant=NAME for each variant whose settings the probe ran with. */
void note_variants_in_effect(struct stack *stack, const struct launch *probe);

#endif
