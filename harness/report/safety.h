/* For an application's author: which of the cases that were asked for work, and the workaround
 * those that do not. */
#ifndef HARNESS_SAFETY_H
#define HARNESS_SAFETY_H

#include "harness/model/run.h"

#include <stdio.h>

/* The run has been judged with the entries, which supply reasons and workarounds; every failure
 * counts as unsafe.
 */
void safety_write(const struct run *run, const char *where, FILE *file);

#endif
