/* Libraries ignore a misspelt setting without a word, and the run would then test another stack
 * than was asked for. So the probe reads the settings back. */
#ifndef HARNESS_IGNORED_SETTINGS_H
#define HARNESS_IGNORED_SETTINGS_H

#include "harness/launch/launch.h"

/* The control variables that the probe is to read through MPI_T. */
struct strings control_variables_to_read(const struct block *family,
                                         const struct transport *transport);

/* Says which of the transport's settings the probe shows to be without effect, or NULL. */
const char *ignored_settings(const struct launch *probe);

/* Whether the setting, written as an environment variable, had that value on every rank. A control
 * variable counts wherever it was set, and any other if the ranks' environment has it. */
bool probe_ran_with(const struct launch *probe, const char *setting);

#endif
