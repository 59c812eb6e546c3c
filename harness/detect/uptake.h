/* Whether the library took the settings that it was given. Libraries ignore a misspelt name. */
#ifndef HARNESS_UPTAKE_H
#define HARNESS_UPTAKE_H

#include "harness/launch/launch.h"

/* The control variables that the probe is to read through MPI_T. */
struct strings uptake_names(const struct block *family, const struct transport *transport);

/* Says which of the transport's settings the probe shows to be without effect, or NULL. */
const char *uptake_problem(const struct launch *probe);

#endif
