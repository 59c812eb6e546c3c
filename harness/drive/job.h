/* Runs a plan over one transport, and journals judged results as they come. */
#ifndef HARNESS_JOB_H
#define HARNESS_JOB_H

#include "harness/bugs/judge.h"
#include "harness/drive/plan.h"
#include "harness/launch/launch.h"
#include "harness/store/journal.h"

struct job_options {
    bool full;
    bool fail_fast;
    bool no_sampling;
    bool whole_plan; /* no pattern, shard or resumption, so that an entry without a hit is stale */
};

struct job {
    const struct site *site;
    const struct transport *transport;
    const struct plan *plan;
    struct job_options options;
    struct journal *journal;
    struct run *run; /* what is known so far, from an earlier attempt too */
    struct stack stack;
    struct entries entries;

    struct judge judge;
    struct table hits;    /* failures by entry, and by cause */
    struct table startup; /* signatures of the findings of start-up cases */
    struct strings sampled_patterns;
    const char *input; /* the file that c_fuzz is given, or NULL */
    size_t launches;
    size_t done; /* in this pass */
    size_t total;
    bool stopped;
};

void job_run(struct job *job);

/* For the parts of this folder. */
struct cases {
    VECTOR_OF(const struct planned_case *);
};

struct result job_result(const struct job *job, const struct planned_case *each, bool valgrind);
void job_record(struct job *job, const struct result *result);
void job_record_finding(struct job *job, const struct finding *finding);
/* The run cannot be trusted; no more is launched. */
void job_give_up(struct job *job, const char *problem);
/* A fresh directory for a launch, relative to the run's. */
const char *job_next_log(struct job *job, const char *label);
const char *job_command(const struct job *job, const char *program, const char *arguments,
                        bool valgrind);
const char *job_case_command(const struct job *job, const struct planned_case *each, bool valgrind);

#endif
