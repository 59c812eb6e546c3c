/* One launch: starts it, follows its ranks, and ends it when they crash or stop progressing. */
#ifndef HARNESS_LAUNCH_H
#define HARNESS_LAUNCH_H

#include "harness/launch/command.h"
#include "harness/launch/stream.h"

enum ending { ENDED_BY_ITSELF, ENDED_AFTER_FAILURE, ENDED_STALLED, ENDED_INTERRUPTED };

struct launch {
    const struct site *site;
    const struct transport *transport;
    const char *directory;  /* absolute; gets output.log and Valgrind's logs */
    struct strings program; /* and its arguments */
    size_t case_count;
    int np;
    bool probing;
    bool valgrind;
    bool expects_hang;
    bool starts_mpi_itself; /* so the case's time includes start-up */
    bool foreign;           /* not a program of the suite: it has no stream */
    bool echoes;            /* its output is passed on */
    /* Called as cases end. Returning false ends the launch as if after a failure. */
    bool (*on_progress)(struct launch *launch, void *context);
    void *context;

    struct stream stream;
    struct text output; /* its beginning and its end */
    enum ending ending;
    double limit; /* seconds without progress that ended it */
    int status;
};

void launch_run(struct launch *launch);
void launch_free(struct launch *launch);

/* How it ended, with the last thing that it printed. */
const char *launch_ending(const struct launch *launch);
/* Says so if the ranks did not form one job of the size asked for; otherwise NULL. */
const char *launch_size_problem(const struct launch *launch);

#endif
