/* Writes this process's trace file; common/trace.h has its layout. */
#ifndef LAYER_TRACE_FILE_H
#define LAYER_TRACE_FILE_H

#include "common/trace.h"

/* NULL until the program starts MPI, and always NULL outside "rmacheck exec". */
extern struct rc_trace_header *trace_header;

/* A call of the program to MPI, and where it comes from. */
struct call_site {
    const char *call; /* "MPI_Put" */
    const void *caller;
    void *kept; /* what a wrapper carries from before the call to after it */
};

/* Does nothing the second time. Ends the process if `caller` was built for another MPI. */
void trace_open(const void *caller);

/* A new record, with the stack of this call. A text of any length is kept for RC_RECORD_CALL. */
struct rc_trace_record *trace_add(const struct call_site *site, enum rc_record_kind kind,
                                  const char *text);

/* The one record of that kind and text for this call site. */
struct rc_trace_record *trace_find(const struct call_site *site, enum rc_record_kind kind,
                                   const char *text);

/* A new page, whose contents are for the caller to set. */
struct rc_trace_epoch *trace_add_epoch(void);

#endif
