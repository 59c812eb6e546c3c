/* One launch: starts it, follows its ranks, and ends it when they crash or stop progressing. */
#ifndef HARNESS_LAUNCH_H
#define HARNESS_LAUNCH_H

#include "harness/base/process.h"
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
    int input; /* a descriptor for its standard input; 0 for none */
    bool probing;
    bool valgrind; /* or LeakSanitizer, if the test programs have it */
    bool is_users; /* the program of "rmacheck exec", which may have a sanitizer of its own */
    bool stops_at_first_error; /* of a sanitizer */
    /* A short stall counts as a hang. This speeds up the fuzzer's search, and is never used for a
     * verdict. */
    bool impatient;
    bool fast_start; /* it may leave out parts of MPI's start that other launches go through */
    /* The program is a user's, so it writes no case stream and shows no progress. */
    bool without_stream;
    bool echoes; /* its output is passed on */
    /* Called as cases end. Returning false ends the launch as if after a failure. */
    bool (*on_progress)(struct launch *launch, void *context);
    void *context;
    /* Picks the lines of the output that go into `reports`. May be NULL. */
    bool (*is_report)(const char *line);

    struct stream stream;
    struct text output; /* its beginning and its end */
    struct text reports;
    enum ending ending;
    double limit; /* seconds without progress that ended it */
    int status;

    struct strings command;
    struct process process;
    struct text line; /* the last one of the output, until it is whole */
    /* The seconds since the last progress, counting only the time in which the ranks could run. */
    double silence;
    double first_failure;
    double last_look;
};

void launch_start(struct launch *launch);

/* Follows the launch for a moment. Returns false once it has ended. */
bool launch_step(struct launch *launch);
/* Starts it and follows it to its end. */
void launch_run(struct launch *launch);

/* Asks the launch to end, as after a failure. Go on calling launch_step until it has. */
void launch_cut_short(struct launch *launch);

void launch_free(struct launch *launch);

/* Why there is no result from code that runs natively, but dies of SIGILL under Valgrind. */
extern const char unknown_instruction[];

/* How it ended, for people, with the line of its output that is most likely to say why. */
const char *launch_ending(const struct launch *launch);
/* Whether a rank died of a signal, according to its own stream or to the launcher. */
bool launch_died_of_signal(const struct launch *launch);

/* Says so if the ranks did not form one job of the size asked for; otherwise NULL. */
const char *launch_size_problem(const struct launch *launch);

#endif
