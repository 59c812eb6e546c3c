/* Writes this process's file of notes; common/notes.h has its layout. */
#ifndef LAYER_NOTEBOOK_H
#define LAYER_NOTEBOOK_H

#include "common/notes.h"

/* NULL until the program starts MPI, and for good outside "rmacheck exec". */
extern struct rc_notebook *notebook;

/* One call of the program to MPI. */
struct visit {
    const char *call; /* "MPI_Put" */
    const void *caller;
    void *kept; /* from before the call to after it */
};

/* Does nothing the second time. Ends the process if `caller` was built for another MPI. */
void notebook_open(const void *caller);

/* A new note, with the stack of this call. */
struct rc_note *notebook_add(const struct visit *visit, enum rc_note_kind kind, const char *text);

/* The one note of that kind and text for the place in the program that this call comes from. */
struct rc_note *notebook_find(const struct visit *visit, enum rc_note_kind kind, const char *text);

#endif
