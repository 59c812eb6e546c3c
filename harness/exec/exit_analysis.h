/* Works out how a launch of a user's program ended, from the launcher's status and the trace. */
#ifndef HARNESS_EXIT_ANALYSIS_H
#define HARNESS_EXIT_ANALYSIS_H

#include "harness/exec/call_sites.h"
#include "harness/launch/launch.h"

/* All that is known of one launch. */
struct trace {
    const struct launch *launch;
    struct trace_files files;
    struct symbols symbols;
};

/* Says so if the ranks were not one job of the right size on that library; otherwise NULL. */
const char *job_problem(const struct trace *trace, const struct stack *stack);

/* Adds the failure, or makes it a skip. */
void observe_ending(struct observation *seen, const struct trace *trace);

/* "rank 0 in MPI_Recv at a.c:9; ranks 1, 2 after MPI_Barrier at a.c:7" */
const char *rank_positions(const struct trace *trace);

#endif
