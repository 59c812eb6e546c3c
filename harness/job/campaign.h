/* A campaign is one run directory's worth of work: a job for each transport, and their journal. */
#ifndef HARNESS_CAMPAIGN_H
#define HARNESS_CAMPAIGN_H

#include "harness/detect/transport.h"
#include "harness/job/job.h"
#include "harness/judge/sources.h"

struct campaign {
    struct site site;
    struct transports transports;
    struct sources sources;
    struct plan plan;
    struct job_options options;
    bool resume;
    struct run run; /* its header, and what an earlier attempt has journalled */

    double started;
    struct journal journal;
    struct {
        VECTOR_OF(struct job);
    } jobs;
};

/* Takes the run directory, probes each transport, and opens the journal. From here on the campaign
 * must stay where it is, since its jobs point into it. Returns false if a resumed run was
 * interrupted before anything was changed. */
bool campaign_open(struct campaign *campaign);

/* For commands that have no plan: calls `work` on each job whose transport is usable, on up to
 * `most_at_once` side by side. */
void campaign_work(struct campaign *campaign, size_t most_at_once,
                   void (*work)(struct job *job, const void *subject), const void *subject);

/* Closes the journal, and frees `run`. */
void campaign_close(struct campaign *campaign);

#endif
