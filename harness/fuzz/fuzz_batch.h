/* A fuzz batch is one launch of consecutively numbered cases of c_fuzz, up to the first failure. */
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

    /* For shrinking under Valgrind. If this is set, the first program with a finding like it counts
     * as the failure, and no findings are recorded. */
    const struct finding *wanted;

    size_t passed; /* the programs before the failure, including skipped ones */
    size_t skipped;
    bool leak_checked;
    bool failed;
    bool found;                 /* the failure is the `wanted` finding */
    struct observation failure; /* the caller owns its details; it is not recorded */
};

void fuzz_batch_run(struct fuzz_batch *fuzz);

/* What stands between "c_fuzz/" and the number in the id of a program of a batch. */
const char *fuzz_series(uint64_t number);

/* Whether two findings, perhaps of different programs, come from one call site in the library. */
bool findings_alike(const struct finding *a, const struct finding *b);

#endif
