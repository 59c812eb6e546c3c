/* Chooses the cases that Valgrind is to look at because they left blocks natively. See
 * support/runtime/leak_screen.h for how those are counted, and for the word "origin". */
#ifndef HARNESS_LEAK_SCREEN_H
#define HARNESS_LEAK_SCREEN_H

#include "harness/job/job.h"

/* Returns a table in which the id of each chosen case has a value other than 0. */
struct table leak_screen_choose(const struct job *job);

#endif
