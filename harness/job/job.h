/* A plan over one transport: what its parts share, and how they record what they observe. */
#ifndef HARNESS_JOB_H
#define HARNESS_JOB_H

#include "harness/judge/pending.h"
#include "harness/judge/rules.h"
#include "harness/launch/launch.h"
#include "harness/store/journal.h"

struct job_options {
    bool full;
    bool fail_fast;
    bool no_sampling;
    bool sm_runs_too; /* another job has the same cases, over shared memory */
    bool whole_level; /* the user has not chosen the cases */
};

/* Breakdowns that have one cause. */
struct tally {
    const char *key;
    const struct rule *rule; /* that describes them */
    const char *condition;   /* or else, what their cases have in common */
    const char *sample;      /* the id of the last */
    enum outcome outcome;
    size_t count;
    const char *calls; /* that they ended in, each between blanks; or NULL */
};

struct tallies {
    VECTOR_OF(struct tally);
};

struct job {
    const struct site *site;
    const struct transport *transport;
    const struct plan *plan;
    struct job_options options;
    struct journal *journal;
    struct run *run; /* what has been observed, by an earlier attempt too */
    struct stack stack;
    struct rules rules; /* for hints only */

    struct tallies tallies;
    struct tallies suspicions; /* what those would be if the launches that seem to hang did */
    const char *input;         /* the file that c_fuzz is given, or NULL */
    size_t launches;
    size_t done; /* in this pass */
    size_t total;
    size_t unknown_instructions;
    bool saw_new;
    bool stopped;
};

struct cases {
    VECTOR_OF(const struct test_case *);
};

/* These go into the journal at its next commit. The job takes over the observation's details. */
void job_add_case(struct job *job, const struct test_case *each);
void job_observe(struct job *job, const struct observation *seen);
void job_add_findings(struct job *job, const struct findings *findings);

/* What the job still owes a case of its plan. */
enum pending job_pending(const struct job *job, const struct test_case *each);

/* Whether some cases may stand for others that have not failed. */
bool job_samples(const struct job *job);

/* Whether more is to be launched. */
bool job_goes_on(const struct job *job);

/* The run cannot be trusted; no more is launched. */
void job_give_up(struct job *job, const char *problem);

void job_finish(struct job *job, bool finished);
void job_free(struct job *job);

/* A fresh directory for a launch, relative to the run's. */
const char *job_next_log(struct job *job, const char *label);

int job_ranks(const struct job *job, const struct test_case *each);

/* For people, to run a program of the suite as the job does. */
const char *job_command(const struct job *job, const char *program, const char *arguments,
                        enum pass pass);
const char *job_case_command(const struct job *job, const struct test_case *each, enum pass pass);
/* For the cases of a file, which are launched as `first` is. */
const char *job_list_command(const struct job *job, const struct test_case *first, const char *path,
                             enum pass pass);

#endif
