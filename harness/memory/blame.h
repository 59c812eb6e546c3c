/* A program's own mistake, such as freeing a buffer too early, shows in the library's frames. This
 * file tells such records from the library's bugs. */
#ifndef HARNESS_BLAME_H
#define HARNESS_BLAME_H

#include "harness/memory/view.h"

/* What is known of the program besides its log. */
struct user_program {
    const char *executable; /* the one that the user named, or NULL */
    struct table ranks;     /* the ids of the processes that started MPI */
    bool objects_counted;   /* the layer tells which objects it did not free */
    bool accesses_checked;  /* it made RMA calls, and the layer found nothing wrong with them */
    bool reports_signals;   /* a fatal signal is a finding */
};

/* Whether the record is to be ignored. `user` is NULL for the suite's programs. */
bool is_no_finding(const struct user_program *user, const struct record *record,
                   const struct stack_view *view);

/* Returns the message for an error, or NULL for a leak. If the program caused the record, `view` is
 * changed so that the caller of MPI is the owner. */
const char *message_and_blame(const struct user_program *user, const struct record *record,
                              struct stack_view *view);

#endif
