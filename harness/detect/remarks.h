/* The lines that the probe's ranks write about themselves. */
#ifndef HARNESS_REMARKS_H
#define HARNESS_REMARKS_H

#include "harness/launch/stream.h"

/* The fields that follow `kind` in the remarks of one process that have it. */
struct strings remarks_of(const struct rank_log *rank, const char *kind);
/* The first of them, or NULL. */
const char *remark_of(const struct rank_log *rank, const char *kind);

#endif
