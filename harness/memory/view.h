/* Reads a record's stack: who asked for the memory or touched it, in which call, and when. */
#ifndef HARNESS_VIEW_H
#define HARNESS_VIEW_H

#include "harness/memory/owner.h"
#include "harness/model/finding.h"

/* What one walk over a record's stack finds. */
struct stack_view {
    size_t owner_frame; /* the first frame past allocators and their wrappers */
    size_t end;         /* where the frames of the suite's runner start */
    struct frame_class owner;
    unsigned roles;
    const char *call;
    size_t call_frame;
    size_t first_shown;
    size_t case_number;
    bool marked;
    bool in_growth_span;
    bool in_later_session; /* in the MPI_Session_init of a process's second or later session */
    bool reaches_main;
    bool in_layer; /* the layer of "rmacheck exec" itself made the allocation or access */
};

struct stack_view view_stack(const struct record *record);
enum phase phase_of(const struct stack_view *view);

/* Whether the frame only passes a call on, and so is left out of names and backtraces. */
bool only_forwards(const struct record *record, size_t index);

/* Makes whoever called MPI the owner. */
void view_from_caller(struct stack_view *view, const struct record *record);

#endif
