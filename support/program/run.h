/* Shared by the parts of the interpreter. Each function at the end handles one event of
 * script.h. */
#ifndef FZ_RUN_H
#define FZ_RUN_H

#include "support/program/memory.h"
#include "support/program/outcomes.h"
#include "support/program/script.h"
#include "support/runtime/check.h"

struct fz_buffer {
    struct fz_span span;
    struct fz_memory memory;
};

struct fz_issued {
    struct fz_buffer origin;
    struct fz_buffer result;
    MPI_Request *requests; /* one for each call */
    MPI_Datatype derived[3];
    size_t derived_count;
};

struct fz_messages {
    int *sent;
    int *received;
    MPI_Request requests[2];
};

struct fz_run {
    const struct fz_program *program;
    MPI_Comm all;
    struct fz_slots *stack;
    struct fz_outcomes *outcomes;
    struct rc_window windows[FZ_MAX_ITEMS];
    struct fz_memory window_memories[FZ_MAX_ITEMS];
    char *attachments[FZ_MAX_ITEMS];
    size_t anchors[FZ_MAX_ITEMS];
    struct fz_issued issued[FZ_MAX_ITEMS];
    struct fz_messages messages[FZ_MAX_ITEMS];
};

bool fz_is_rank(const struct rc_window *window, unsigned rank);

/* run_steps.c. Elements `first` and on of a region, as they lie in a window or a buffer. */
struct fz_elements {
    unsigned char *anchor;
    struct fz_region view;
    const struct fz_outcomes *outcomes;
    unsigned first;
};

void fz_fill(const struct fz_elements *elements, const struct fz_table *table);
/* Overwrites each element with gap bytes once it is checked. fz_check_gaps can then expect gap
 * bytes everywhere, without knowing the layout. */
void fz_check_and_wipe(const char *role, const struct fz_elements *elements,
                       const struct fz_allowed *allowed, int gap);
void fz_check_gaps(const char *role, const unsigned char *memory, size_t bytes, int gap);

void fz_prepare(struct fz_run *run, unsigned step);
void fz_issue(struct fz_run *run, unsigned step);
void fz_finish(struct fz_run *run, unsigned step);
void fz_await(struct fz_run *run, unsigned step);
void fz_check_buffers(struct fz_run *run, unsigned step);
void fz_release(struct fz_run *run, unsigned step);

#endif
