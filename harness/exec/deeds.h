/* What the layer's notes say that a user's program did: its distinct calls, and its mistakes. */
#ifndef HARNESS_DEEDS_H
#define HARNESS_DEEDS_H

#include "harness/exec/conduct.h"

/* As an observation stores them; see model/use.h. */
const char *uses_in(const struct story *story);

/* Accesses outside a window, and objects that a rank had not freed when MPI ended. */
struct findings mistakes_in(const struct story *story);

bool makes_rma_calls(const struct story *story);

/* Whether Valgrind's finding is only the inside of an object that one of these tells of. */
bool is_part_of_unfreed(const struct findings *mistakes, const struct finding *finding);

#endif
