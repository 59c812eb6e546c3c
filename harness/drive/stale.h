/* Finds the entries of the expected files that no longer match anything. */
#ifndef HARNESS_STALE_H
#define HARNESS_STALE_H

#include "harness/drive/job.h"

/* One "file:line: why" a line, or NULL. */
const char *stale_entries(const struct job *job);

#endif
