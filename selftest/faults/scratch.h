/* Memory for the layer's own operands. */
#ifndef FAULTS_SCRATCH_H
#define FAULTS_SCRATCH_H

#include "call.h"

#include <stddef.h>

#pragma GCC visibility push(hidden)

/* malloc that aborts on failure. */
void *must_allocate(size_t bytes);

/* A copy of the operation's plain origin buffer, which lives until the operation is complete. */
void *scratch_copy_origin(const struct call *operation);

/* Frees the copies whose operations the call has completed, so that the heap stays level. */
void scratch_free_after(const struct call *call);

#pragma GCC visibility pop

#endif
