/* Since when each case has failed. It takes runs one by one, oldest first, so that a year of nights
 * needs no more memory than one. */
#ifndef HARNESS_HISTORY_H
#define HARNESS_HISTORY_H

#include "harness/model/run.h"

/* An unbroken series of runs with one failure. Runs that did not look for it do not count. */
struct streak {
    const char *since; /* when the first of them started */
    bool began;        /* an earlier run looked, and did not have it */
    size_t last;       /* the number, from 1, of the latest */
};

struct history {
    size_t runs;
    struct table last_looks; /* by case: the number of the latest run that looked */
    struct table positions;  /* in `streaks` */
    struct {
        VECTOR_OF(struct streak);
    } streaks;
    struct text key;
};

/* Of a failure in `run`, which comes after those that were added. `signature` is that of a finding,
 * or NULL for a failure of the case itself. */
struct streak history_streak(struct history *history, const struct run *run,
                             const struct stack *stack, const char *id, const char *signature);

void history_add(struct history *history, const struct run *run);
void history_free(struct history *history);

#endif
