/* Runs tasks side by side in child processes, each on cores of its own. */
#ifndef HARNESS_WORKERS_H
#define HARNESS_WORKERS_H

#include "harness/base/base.h"

/* At most `jobs` at once, and no more than have `cores_each` cores to themselves; with room for
 * only one, they run in this process. A task that returns false keeps later ones from starting. */
void workers_run(size_t tasks, size_t jobs, int cores_each,
                 bool (*task)(size_t index, void *context), void *context);

#endif
