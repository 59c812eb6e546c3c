/* One launch: starts it, follows its ranks, and ends it when they crash or stop progressing. */
#ifndef HARNESS_LAUNCH_H
#define HARNESS_LAUNCH_H

#include "harness/base/process.h"
#include "harness/launch/command.h"
#include "harness/launch/vitals.h"

enum ending { ENDED_BY_ITSELF, ENDED_AFTER_FAILURE, ENDED_STALLED, ENDED_INTERRUPTED };

/* What speaks for a hang. */
enum omen {
    OMEN_NONE,
    OMEN_PRECEDENT, /* the stack has hung in other cases, for which there is no entry */
    OMEN_FORETOLD, /* by an entry or a hang of its test; or, after a precedent, it cannot be slow */
    OMEN_REPEAT    /* it moves little, and waits in the call in which its test has hung */
};

struct launch {
    const struct site *site;
    const struct transport *transport;
    const char *directory;  /* absolute; gets output.log and Valgrind's logs */
    struct strings program; /* and its arguments */
    size_t case_count;
    int np;
    int input; /* a descriptor for its standard input; 0 for none */
    bool probing;
    bool valgrind;
    bool impatient;  /* takes a short stall for a hang: for a search, never for a verdict */
    bool fast_start; /* it may leave out parts of the start that other launches go through */
    bool held;       /* its ranks start MPI, and then sleep until they are given their turn */
    enum omen omen;
    bool foreign; /* not a program of the suite: it has no stream */
    bool echoes;  /* its output is passed on */
    /* Called as cases end. Returning false ends the launch as if after a failure. */
    bool (*on_progress)(struct launch *launch, void *context);
    void *context;

    struct stream stream;
    struct text output; /* its beginning and its end */
    enum ending ending;
    double limit; /* seconds without progress that ended it */
    int status;

    struct strings command;
    struct process process;
    int gate; /* the lock that holds the ranks back */
    struct vitals vitals;
    double last_progress;
    double attended; /* of the time since then, what the ranks had their cores for */
    double starved;  /* the share of the time that they lately had to wait for them */
    double first_failure;
    double last_look;
};

void launch_start(struct launch *launch);

/* Follows the launch for a moment. Returns false once it has ended. */
bool launch_step(struct launch *launch);
/* The same, for one of several that are followed in turn. */
bool launch_step_among(struct launch *launch, size_t launches);

/* Starts it and follows it to its end. */
void launch_run(struct launch *launch);

/* The stages of a held launch. It is in none of them once it is on its way out. */
bool launch_is_starting(const struct launch *launch);
bool launch_awaits_turn(const struct launch *launch);
bool launch_has_turn(const struct launch *launch);

void launch_give_turn(struct launch *launch);

/* Has it ended as if after a failure. Go on stepping. */
void launch_cut_short(struct launch *launch);

/* Whether the ranks have only spun for longer than any healthy case makes them. It is no verdict.
 */
bool launch_seems_deadlocked(const struct launch *launch);

/* Stops and continues all of its processes. */
void launch_pause(const struct launch *launch);
void launch_continue(struct launch *launch);

void launch_free(struct launch *launch);

/* How it ended, with the last thing that it printed. */
const char *launch_ending(const struct launch *launch);
/* Says so if the ranks did not form one job of the size asked for; otherwise NULL. */
const char *launch_size_problem(const struct launch *launch);

#endif
