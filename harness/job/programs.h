/* Generated and recorded programs, which the harness has only as text. support/fuzz_tool makes
 * them, and c_fuzz runs them; docs/fuzzing.md has the format of its input file. */
#ifndef HARNESS_PROGRAMS_H
#define HARNESS_PROGRAMS_H

#include "harness/job/job.h"

/* Writes a new file among the job's logs, and returns its path. Commands in reports name these
 * files, so none is ever changed. */
const char *input_write(struct job *job, const char *text);
/* The same for a list of programs, which become the cases c_fuzz/0 and on. */
const char *input_of_programs(struct job *job, const struct strings *programs);

/* What support/fuzz_tool prints on standard output for a command, whose words end with NULL. */
const char *ask_tool(const char *command, ...) __attribute__((sentinel));

/* The layer that records a program. NULL in a build with a static MPI library, which has none. */
const char *layer_path(void);
/* Adds to the ranks' variables what makes the layer record them into `directory`. */
void layer_preload(struct strings *env, const char *directory);

struct replay {
    const char *ids;     /* of the trace's records that it stands for, in hex, with commas */
    const char *program; /* NULL if those cannot be replayed, */
    const char *reason;  /* for this reason */
    bool is_sequence;    /* or else it has one window or call alone; those come first */
};

struct replays {
    VECTOR_OF(struct replay);
};

/* Of the trace files in a directory. support/program/recording.h says what `input` can leave out.
 */
struct replays replays_from(const char *directory, const char *input);

#endif
