/* Gives each launch of a user's program the same standard input: the harness's own.
 *
 * It is read only as fast as a launch takes it, because it may be endless, or never be closed. */
#ifndef HARNESS_FEED_H
#define HARNESS_FEED_H

#include <stdbool.h>
#include <sys/types.h>

struct feed {
    int input; /* for the launch; 0 if there is nothing to give */
    int pipe;
    off_t given;
};

/* A terminal is left alone: reading it would stop a run in the background. */
bool has_standard_input(void);

struct feed feed_open(void);
/* Passes on what it can without waiting. */
void feed_step(struct feed *feed);
void feed_close(struct feed *feed);

#endif
