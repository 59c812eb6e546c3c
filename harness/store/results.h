/* results.json: a judged run. */
#ifndef HARNESS_RESULTS_H
#define HARNESS_RESULTS_H

#include "harness/model/run.h"

#include <stdio.h>

void results_write(const struct run *run, FILE *file);
struct run results_read(const char *path);

#endif
