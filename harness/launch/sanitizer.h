/* Sets up AddressSanitizer and LeakSanitizer in the ranks of a launch, so that each process writes
 * its reports into a file of its own in the launch's directory. */
#ifndef HARNESS_LAUNCH_SANITIZER_H
#define HARNESS_LAUNCH_SANITIZER_H

#include "harness/launch/launch.h"

/* Launchers and helper programs may be built with a sanitizer too, and would then fail over their
 * own leaks. This turns the leak check off for all that the harness starts from now on. */
void sanitizer_skip_leak_checks(void);

/* The variables for the ranks, as NAME=VALUE; none if the launch can have no sanitizer. */
struct strings sanitizer_variables(const struct launch *launch);

/* Adds words to a command that keep the reports of different hosts in different files. */
void sanitizer_add_host_to_logs(struct strings *words);

/* The name of the sanitizer that the logs of a user's program show, or NULL if there are none. */
const char *sanitizer_that_ran(const struct launch *launch);

/* If a sanitizer ended a rank at an error, its summary of the first error; or NULL. */
const char *sanitizer_fatal_error(const struct launch *launch);

#endif
