/* Tells a user's own mistakes from the library's, though both show in the library's frames. */
#ifndef HARNESS_BLAME_H
#define HARNESS_BLAME_H

#include "harness/memory/view.h"

/* What is known of the program besides its log. */
struct user_program {
    const char *executable; /* that was named, or NULL */
    struct table ranks;     /* the ids of the processes that started MPI */
    bool objects_counted;   /* the layer tells which objects it did not free */
    bool accesses_checked;  /* it made RMA calls, and the layer found nothing wrong with them */
    bool tells_deaths;      /* a fatal signal is a finding */
};

/* `user` is NULL for the suite's programs, which make no such mistakes. */
bool is_no_finding(const struct user_program *user, const struct record *record,
                   const struct stack_view *view);

/* Returns what to say of an error, or NULL for a leak. Moves the view to the program if the record
 * is its doing. */
const char *message_and_blame(const struct user_program *user, const struct record *record,
                              struct stack_view *view);

#endif
