/* A whole run: probes each transport, runs a job on those that work, and publishes the results. */
#ifndef HARNESS_CAMPAIGN_H
#define HARNESS_CAMPAIGN_H

#include "harness/drive/fuzz.h"
#include "harness/drive/job.h"

struct campaign {
    struct site site;
    struct transports transports;
    struct strings expected; /* directories, the shipped one first */
    struct plan plan;
    const struct strings *program;   /* a user's, to run in place of a plan */
    const struct fuzz_request *fuzz; /* likewise */
    struct job_options options;
    size_t jobs;
    bool resume;
    struct run run; /* its header, and what an earlier attempt has journalled */

    struct journal journal;
    struct {
        VECTOR_OF(struct job);
    } pending;
};

/* Prints the summary, and returns the exit status. */
enum status campaign_run(struct campaign *campaign);

#endif
