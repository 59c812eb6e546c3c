/* Shared by the two halves of the writer of C programs. */
#ifndef FZ_SOURCE_H
#define FZ_SOURCE_H

#include "support/fuzz/outcomes.h"
#include "support/record.h"

struct fz_writer {
    const struct fz_program *program;
    const struct fz_outcomes *outcomes;
    FILE *file;
    bool checks_targets;
    bool checks_results;
    bool checks_gaps;
    bool checks_origins;
    int depth;
};

/* Writes one indented line. A brace at its end or start opens or closes a level. */
void fz_line(struct fz_writer *writer, const char *format, ...) RC_PRINTF(2);
/* Everything before main: element types, values, checks and datatype constructors. */
void fz_write_prelude(struct fz_writer *writer);

#endif
