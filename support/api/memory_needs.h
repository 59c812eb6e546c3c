/* How much memory a case may use. Limits are the job's, which may be far below the node's. */
#ifndef RC_MEMORY_NEEDS_H
#define RC_MEMORY_NEEDS_H

#include "support/runtime/case.h"

/* Preconditions, both collective. The first is for windows of up to 5 GiB of which a case touches
 * a few pages, and the second for cases that fill gigabytes. */
const char *rc_needs_sparse_memory(const struct rc_case *c);
const char *rc_needs_much_memory(const struct rc_case *c);

/* For a case that makes the library hold more and more. It must stop once rc_resident_bytes has
 * passed this figure, which allows 512 MiB more, or less in a small job. */
uint64_t rc_memory_ceiling(const struct rc_case *c);

#endif
