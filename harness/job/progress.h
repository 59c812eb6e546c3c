/* Progress on standard error: a counter on a terminal, and otherwise a line for each pass. */
#ifndef HARNESS_PROGRESS_H
#define HARNESS_PROGRESS_H

#include "harness/model/observation.h"

void progress_show(const char *transport, enum pass pass, size_t done, size_t total);
void progress_pass_over(const char *transport, enum pass pass, size_t done, double seconds);

#endif
