/* Merges the records of all ranks into the distinct calls of a user's program, and its mistakes. */
#ifndef HARNESS_CALL_RECORDS_H
#define HARNESS_CALL_RECORDS_H

#include "harness/exec/exit_analysis.h"

/* As an observation stores them; see model/use.h. */
const char *uses_in(const struct trace *trace);

/* Accesses outside a window, and windows and objects that a rank had not unlocked or freed when MPI
 * ended. */
struct findings mistakes_in(const struct trace *trace);

bool makes_rma_calls(const struct trace *trace);

/* Whether Valgrind's finding is only a block inside an object that one of the mistakes names. */
bool is_part_of_unfreed(const struct findings *mistakes, const struct finding *finding);

#endif
