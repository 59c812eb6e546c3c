/* A run: what was planned, what was observed, and, once it is judged, the results. */
#ifndef HARNESS_RUN_H
#define HARNESS_RUN_H

#include "harness/model/finding.h"
#include "harness/model/result.h"
#include "harness/model/stack.h"
#include "harness/model/warning.h"

/* store/old_formats.h describes the journal's earlier formats. */
enum { RESULTS_FORMAT = 1, JOURNAL_FORMAT = 4 };

struct case_file {
    struct test_case each;
    size_t first; /* indexes, from 1, of its observations over all transports; 0 for none */
    size_t last;
};

struct run {
    const char *directory;
    const char *suite;
    const char *host;
    const char *started;
    const char *command;
    const char *environment; /* the variables that concern MPI, one a line */
    const char *expected;    /* the user's directories of expected files, one a line */
    const char *baseline;    /* the run that it was judged against, if any */
    const char *silenced;    /* the names of warnings, with blanks between them */
    const char *level;
    const char *plan; /* a hash of the case ids, over all shards */
    const char *seed;
    uint64_t format; /* of the file that it was read from */
    uint64_t shard;  /* from 1; 0 once merged */
    uint64_t shards;
    uint64_t seconds;
    bool strict;
    bool no_expected;
    bool complete;

    struct {
        VECTOR_OF(struct stack);
    } stacks;
    struct {
        VECTOR_OF(struct case_file);
    } cases;
    struct {
        VECTOR_OF(struct observation);
    } observations;
    struct findings findings;
    struct results results;
    struct warnings warnings; /* about a user's program; each stack's worst first */

    struct table case_indexes;   /* by id */
    struct table result_indexes; /* by transport and id */
};

struct stack *run_stack(const struct run *run, const char *transport);

/* A run that a later release resumes may get another plan. The cases of the old one are then no
 * longer planned, and those that the new one has too must be added again. */
void run_set_plan(struct run *run, const char *hash);

/* Replaces an earlier description of the case. The pointer holds until the next case is added. */
struct case_file *run_add_case(struct run *run, const struct test_case *each);
struct case_file *run_case(const struct run *run, const char *id);

/* Takes over the observation's details, and adds its case if the run lacks it. */
void run_observe(struct run *run, const struct observation *observation);

/* A block may be freed long after its case has been observed, so what a case has left is known only
 * when the launch ends. This sets it in the last observation; it returns false if there is none. */
bool run_set_origins(struct run *run, const char *transport, const char *id, const char *origins);

/* The case's observations over one transport, oldest first. */
const struct observation *first_observation(const struct run *run, const struct case_file *file,
                                            const char *transport);
const struct observation *next_observation(const struct run *run, const struct observation *last);
#define FOR_EACH_OBSERVATION(seen, run, file, transport)                                     \
    for (const struct observation *(seen) = first_observation(run, file, transport); (seen); \
         (seen) = next_observation(run, seen))

/* Takes over the result's diagnosis, and replaces any result of that case and transport. */
void run_put_result(struct run *run, const struct result *result);
struct result *run_result(const struct run *run, const char *transport, const char *id);
/* And its warnings. */
void run_drop_results(struct run *run);

/* Of a judged run. */
enum status run_status(const struct run *run);

void run_free(struct run *run);

#endif
