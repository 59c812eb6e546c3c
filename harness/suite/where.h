/* Checks the condition of --where before any case is chosen by it. */
#ifndef HARNESS_WHERE_H
#define HARNESS_WHERE_H

#include <stdbool.h>

/* Ends the command with a usage error if the condition is malformed or has an unknown word. */
void check_where(const char *where);

/* Whether a case of any level meets the condition. */
bool some_case_meets(const char *condition);

#endif
