/* A whole run: probes each transport, runs a job on those that work, and journals all of it. */
#ifndef HARNESS_CAMPAIGN_H
#define HARNESS_CAMPAIGN_H

#include "harness/detect/transport.h"
#include "harness/fuzz/fuzz.h"
#include "harness/job/job.h"
#include "harness/judge/sources.h"

struct campaign {
    struct site site;
    struct transports transports;
    struct sources sources;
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

/* Returns false if it was interrupted before it had changed anything. It frees `run`. */
bool campaign_run(struct campaign *campaign);

#endif
