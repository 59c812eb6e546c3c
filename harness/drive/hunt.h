/* Runs numbered cases of c_fuzz until one fails. */
#ifndef HARNESS_HUNT_H
#define HARNESS_HUNT_H

#include "harness/drive/job.h"

struct hunt {
    struct job *job;
    const char *program; /* c_fuzz */
    uint64_t first;
    size_t count;
    double deadline; /* by now(); 0 for none */
    bool valgrind;   /* the launch then runs to its end, and its findings are recorded */
    bool impatient;  /* takes a short stall for a hang */

    size_t passed; /* or skipped, before the failure */
    size_t skipped;
    bool leak_checked;
    bool failed;
    struct observation failure; /* the caller owns its account; it is not recorded */
};

void hunt_run(struct hunt *hunt);

#endif
