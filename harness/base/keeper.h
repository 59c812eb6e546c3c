/* The process that watches over one command; see process.h. */
#ifndef HARNESS_KEEPER_H
#define HARNESS_KEEPER_H

#include "harness/base/process.h"

/* To be called in a new child of `harness`, with all signals blocked. Exits as the command did. */
_Noreturn void keeper_run(const struct process_spec *spec, pid_t harness, int output);

#endif
