/* Runs a command so that nothing of it can be left behind.
 *
 * A supervisor process stands between the harness and the command. It adopts every orphan, and when
 * the command ends, is stopped, or the harness dies, it kills its own descendants, and no others,
 * and removes their scratch directory and the shared-memory files that they made. */
#ifndef HARNESS_PROCESS_H
#define HARNESS_PROCESS_H

#include "harness/base/text.h"

#include <sys/types.h>

struct process {
    pid_t supervisor;
    int output; /* standard output and error together; does not block */
    int status; /* once ended: the exit status, or 128 plus the signal */
    bool ended;
};

struct process_spec {
    const struct strings *command;
    const struct strings *environment; /* NAME=VALUE, added to the harness's own */
    /* Variables to point at the scratch directory. NULL for a command that leaves no files. */
    const struct strings *scratch_names;
    int input;   /* a descriptor for its standard input, or 0 for none */
    bool remote; /* the command has processes on other hosts, and needs time to end them */
};

/* As UCX is loaded, it spends 0.4 s on patching the C library's functions for memory. This variable
 * spares that to a program which is linked with MPI but does not start it. */
extern const char without_ucx_hooks[];

struct process process_start(const struct process_spec *spec);
/* Waits up to `seconds` for output. Returns the bytes read, and sets `ended` after the last. */
size_t process_read(struct process *process, char *buffer, size_t size, double seconds);
/* Asks the supervisor to end it. Go on reading until it has ended. */
void process_stop(const struct process *process);
/* For short commands: returns whether it succeeded within a minute. */
bool process_capture(const struct strings *command, const struct strings *environment,
                     const char **output);
/* The same for a command that starts no MPI, and whose standard output is data: that alone is added
 * to `answer`, and the start of its standard error becomes `complaint`. */
bool process_answer(const struct strings *command, struct text *answer, const char **complaint);
/* The same for output that is too long to hold in memory. `take` is called with a number of whole
 * lines at a time, and may modify them. */
typedef void line_taker(char *lines, void *context);
bool process_lines(const struct strings *command, line_taker *take, void *context,
                   const char **complaint);

/* After this, SIGINT, SIGTERM and SIGHUP only set a flag, so that a run can end in order. */
void catch_interrupts(void);
bool interrupted(void);

#endif
