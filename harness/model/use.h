/* One distinct call of a user's program to MPI, as the layer saw it. */
#ifndef HARNESS_USE_H
#define HARNESS_USE_H

#include "harness/base/text.h"

struct use {
    const char *call; /* "MPI_Put" */
    const char *site; /* "solver.c:42" */
    const char *traits;
};

struct uses {
    VECTOR_OF(struct use);
};

/* An observation stores them as text, with a line for each. These two stand in for that text. */
extern const char uses_unseen[];    /* no process started MPI through the layer */
extern const char uses_cut_short[]; /* as a line: some calls were not seen */

/* "MPI_Put at solver.c:42" */
const char *use_name(const struct use *use);

const char *uses_text(const struct uses *uses);
/* Adds those in the text. */
void uses_add(struct uses *uses, const char *text);

#endif
