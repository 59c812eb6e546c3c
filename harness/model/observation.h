/* One case in one launch, whole. Observations are stored as they are, and never merged. */
#ifndef HARNESS_OBSERVATION_H
#define HARNESS_OBSERVATION_H

#include "common/outcome.h"
#include "harness/base/text.h"
#include "harness/model/verdict.h"

enum pass { PASS_NATIVE, PASS_VALGRIND, PASS_COUNT };
extern const char *const pass_names[PASS_COUNT];

/* One failed check on one rank, or the crash or hang that ended a launch. */
struct failure {
    enum outcome outcome;
    enum pass pass;    /* only in results */
    const char *check; /* which assertion failed */
    const char *call;  /* the MPI call that failed, crashed or hung */
    const char *calls; /* of a crash or hang: the call of each rank in turn, or "-" */
    const char *signal;
    const char *class;   /* of an error, such as MPI_ERR_RANK */
    const char *section; /* of the standard, which the failed check cites */
    const char *message;
    const char *backtrace;
    uint64_t bytes; /* of growth in a cycle */

    /* Only in results. */
    const char *entry; /* that explains it */
    enum verdict verdict;
    bool by_site; /* these two are as in an explanation */
    bool old;
};

struct failures {
    VECTOR_OF(struct failure);
};

/* The `signal` of a crash in which a sanitizer ended the rank at a memory error. */
extern const char ended_by_sanitizer[];

/* Ranks a case's failures from 0 to 9, so that a report leads with the likeliest cause: a crash,
 * then a hang, a write outside the data, an error, and last wrong values. */
int failure_weight(const struct failure *failure);

/* What there is to say about a case that did not simply pass. */
struct details {
    struct failures failures;
    const char *message;  /* why it was skipped or not run */
    const char *trouble;  /* a problem of the suite's own; the case must be run again */
    const char *stand_in; /* the case whose failure it was left out for */
    const char *traits;   /* of a generated program, which are known only once it runs */
    const char *program;  /* of a fuzz finding or a replay, as text */
    const char *uses;     /* what a user's program asked of MPI; see model/use.h */
    const char *again;    /* a command that reruns it */
    const char *log;      /* the launch's directory, relative to the run's */
};

struct observation {
    const char *id;
    const char *transport;
    struct details *details; /* its own; NULL for a plain pass */
    /* Natively: the origins of the blocks that the case left, with blanks between them; or NULL. */
    const char *origins;
    enum outcome outcome; /* the worst of its failures, if it has any */
    enum pass pass;
    bool leak_checked; /* Valgrind's leak check happened, on every rank */
    bool ended_launch;
    bool omitted;   /* rmacheck left the case out, and did not ask the library */
    bool by_chance; /* a skip of a race whose ranks did not meet */
    bool rerun;     /* made only to learn more about another observation */
    size_t next;    /* the index, from 1, of the case's next observation in the run; or 0 */
};

/* Never NULL. */
const struct details *details_of(const struct observation *observation);
struct details *details_for(struct observation *observation);

/* The one that weighs most, or NULL. */
const struct failure *main_failure(const struct observation *seen);

/* Whether the case ran to its end natively and left blocks, so that Valgrind has to see it. */
bool left_blocks(const struct observation *seen);

void observation_add_failure(struct observation *observation, const struct failure *failure);
void observation_free(struct observation *observation);

#endif
