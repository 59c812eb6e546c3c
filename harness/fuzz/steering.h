/* The input file of c_fuzz; docs/fuzzing.md has its format. */
#ifndef HARNESS_INPUT_H
#define HARNESS_INPUT_H

#include "harness/job/job.h"

/* Lines that keep generated programs clear of what the job's entries expect to fail. */
const char *steering_for(const struct job *job);

/* Writes a new file among the job's logs, and returns its path. Commands in reports name these
 * files, so none is ever changed. */
const char *input_write(struct job *job, const char *text);
/* What support/fuzz_tool prints on standard output for a command, whose words end with NULL. */
const char *ask_tool(const char *command, ...) __attribute__((sentinel));

#endif
