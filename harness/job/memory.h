/* Records a launch under Valgrind: its cases, and what the logs mean for them. */
#ifndef HARNESS_MEMORY_H
#define HARNESS_MEMORY_H

#include "harness/job/batch.h"

/* A launch that hangs in MPI_Finalize has no leak check, so it is tried again. If one launch in ten
 * hangs, three attempts leave one in a thousand unchecked. */
enum { LEAK_CHECK_ATTEMPTS = 3 };

/* Returns whether the leak check happened. Without it, only memory errors are recorded. If not
 * `all`, cases that passed without a finding are left out. */
bool memory_record(struct batch *batch, bool all);

/* For Valgrind's logs, once they have been read. A known leak fills them with a backtrace for each
 * case, which would make them most of the run directory. */
void memory_compress_long_logs(const struct batch *batch);

#endif
