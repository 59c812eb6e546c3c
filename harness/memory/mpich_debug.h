/* Reads what an MPICH that was configured with --enable-g prints in MPI_Finalize: the handles and
 * the blocks that are still allocated. */
#ifndef HARNESS_MPICH_DEBUG_H
#define HARNESS_MPICH_DEBUG_H

#include "harness/memory/record.h"

struct mpich_log {
    struct log_reader *reader;
    struct table processes;   /* their numbers, by rank */
    struct table repetitions; /* of each line that names no rank */
};

/* A quick look, which is true of every report and of few other lines. */
bool mpich_is_report(const char *line);

/* Returns false if the line is no such report. */
bool mpich_take_line(struct mpich_log *log, const char *line);
void mpich_finish(struct mpich_log *log);

#endif
