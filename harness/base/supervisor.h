/* The process that watches over one command; see process.h. */
#ifndef HARNESS_SUPERVISOR_H
#define HARNESS_SUPERVISOR_H

#include "harness/base/process.h"

/* To be called in a new child of `harness`, with all signals blocked. Exits as the command did. */
_Noreturn void supervisor_run(const struct process_spec *spec, pid_t harness, int output,
                              int errors);

#endif
