/* The part of the summary that is about a user's program. */
#ifndef HARNESS_REPORT_WARNINGS_H
#define HARNESS_REPORT_WARNINGS_H

#include "harness/model/run.h"

#include <stdio.h>

/* Each warning and note once, however many transports have it. If the program ran over several, a
 * conclusion follows. */
void warnings_write(const struct run *run, FILE *file);

/* All that there is to say after its name and symptom, in lines. */
const char *warning_details(const struct warning *warning);

#endif
