/* A job is the work of a run on one transport. All that it observes is recorded through it. */
#ifndef HARNESS_JOB_H
#define HARNESS_JOB_H

#include "harness/judge/pending.h"
#include "harness/judge/rules.h"
#include "harness/launch/launch.h"
#include "harness/store/journal.h"

enum level { LEVEL_QUICK, LEVEL_SMOKE, LEVEL_FULL, LEVEL_COUNT };
extern const char *const level_names[LEVEL_COUNT];

struct job_options {
    enum level level;
    bool fail_fast;
    bool no_sampling;
    bool sm_runs_too; /* another job has the same cases, over shared memory */
    bool whole_level; /* the user has not chosen the cases */
};

struct job {
    const struct site *site;
    const struct transport *transport;
    const struct plan *plan;
    struct job_options options;
    struct journal *journal;
    struct run *run; /* what has been observed, by an earlier attempt too */
    struct stack stack;
    struct rules rules; /* the known bugs; they guide scheduling, but give no verdict here */

    const char *input; /* when fuzzing, the file that c_fuzz is given; or NULL */
    size_t launches;   /* the number of the last launch directory that this process made */
    bool stopped;
};

struct cases {
    VECTOR_OF(const struct test_case *);
};

/* These go into the journal at its next commit. The job takes over the observation's details. */
void job_add_case(struct job *job, const struct test_case *each);
void job_observe(struct job *job, const struct observation *seen);
void job_add_findings(struct job *job, const struct findings *findings);

/* Whether that pass is what a case of its plan needs next. */
bool job_is_pending(const struct job *job, const struct test_case *each, enum pass pass);

/* Whether more is to be launched. */
bool job_goes_on(const struct job *job);

/* Marks the run as untrusted for this reason, and launches nothing more on this transport. */
void job_give_up(struct job *job, const char *problem);

void job_finish(struct job *job, bool finished);
void job_free(struct job *job);

/* Makes a new directory for a launch, and returns its path relative to the run's. */
const char *job_next_log(struct job *job, const char *label);

int job_ranks(const struct job *job, const struct test_case *each);

/* Commands for a user to paste, which run a test program with the job's launcher and settings. */
const char *job_command(const struct job *job, const char *program, const char *arguments,
                        enum pass pass);
const char *job_case_command(const struct job *job, const struct test_case *each, enum pass pass);
/* The command for the cases listed in a file. `first` gives the program and the rank count. */
const char *job_list_command(const struct job *job, const struct test_case *first, const char *path,
                             enum pass pass);

#endif
