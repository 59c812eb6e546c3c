/* Runs numbered cases of c_fuzz until one fails. */
#ifndef HARNESS_FUZZ_BATCH_H
#define HARNESS_FUZZ_BATCH_H

#include "harness/job/job.h"

struct fuzz_batch {
    struct job *job;
    const char *program; /* c_fuzz */
    uint64_t first;
    size_t count;
    double deadline; /* by now(); 0 for none */
    bool valgrind;   /* the launch then runs to its end, and its findings are recorded */
    bool impatient;  /* takes a short stall for a hang */

    /* Under Valgrind: nothing is recorded, and the first program with a finding like this fails. */
    const struct finding *sought;

    size_t passed; /* or skipped, before the failure */
    size_t skipped;
    bool leak_checked;
    bool failed;
    bool found;                 /* the failure is the finding that was sought */
    struct observation failure; /* the caller owns its details; it is not recorded */
};

void fuzz_batch_run(struct fuzz_batch *fuzz);

/* What stands between "c_fuzz/" and the number in the id of a program of a batch. */
const char *fuzz_series(uint64_t number);

/* Whether two findings, perhaps of different programs, come from one place in the library. */
bool findings_alike(const struct finding *a, const struct finding *b);

#endif
