/* Records a launch under Valgrind: its cases, and what the logs mean for them. */
#ifndef HARNESS_MEMORY_H
#define HARNESS_MEMORY_H

#include "harness/job/batch.h"

/* A hang in MPI_Finalize that strikes one launch in ten leaves one in a thousand unchecked. */
enum { LEAK_CHECK_ATTEMPTS = 3 };

/* Returns whether the leak check happened. Without it, only memory errors are recorded. If not
 * `all`, cases that passed without a finding are left out. */
bool memory_record(struct batch *batch, bool all);

/* For logs that have been read whole. A known leak fills them with a stack for each case, and the
 * journal has one of each kind. */
void memory_drop_long_logs(const struct batch *batch);

#endif
