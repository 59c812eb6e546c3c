/* What a native launch says about its own memory: the errors that a sanitizer finds, and what a
 * debug build of MPICH lists as still allocated in MPI_Finalize. */
#ifndef HARNESS_SELF_REPORTS_H
#define HARNESS_SELF_REPORTS_H

#include "harness/job/batch.h"

/* The findings in what MPICH printed. They have no case yet. */
struct findings mpich_findings(const struct launch *launch);

/* Adds the findings of an ended launch to its job, and returns whether there are any. */
bool self_reports_record(const struct batch *batch);

#endif
