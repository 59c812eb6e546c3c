/* Runs generated programs over one transport, and records each distinct failure once, shrunk. */
#ifndef HARNESS_FUZZ_H
#define HARNESS_FUZZ_H

#include "harness/job/job.h"

/* Program i of a seed has the number seed * PROGRAMS_A_SEED + i. */
enum { PROGRAMS_A_SEED = 1000000000 };

struct fuzz_request {
    uint64_t seed;
    uint64_t programs; /* 0 for as many as there is time for */
    double seconds;    /* 0 for as long as the programs take */
    bool no_steering;
    bool under_valgrind;
};

void fuzz_run(struct job *job, const struct fuzz_request *request);

#endif
