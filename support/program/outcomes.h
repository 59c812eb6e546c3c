/* The values of a region, and every outcome that the standard allows for them. */
#ifndef FZ_OUTCOMES_H
#define FZ_OUTCOMES_H

#include "support/program/program.h"

enum { FZ_WIDEST_ELEMENT = 32, FZ_MAX_ORDERS = 6 };

/* A region can have millions of elements, so their values repeat: each takes one row, by fz_row. */
struct fz_table {
    unsigned char rows[RC_BOUNDARY_PAIRS + 1][FZ_WIDEST_ELEMENT];
};

/* One table for each order in which racing steps may take effect. MPI promises atomicity only for
 * single elements, so each element may match a different table. */
struct fz_allowed {
    unsigned count;
    struct fz_table tables[FZ_MAX_ORDERS];
};

struct fz_step_values {
    const struct fz_step *step;
    struct fz_table operand;
    struct fz_table compare;
    struct fz_allowed fetched;
};

struct fz_outcomes {
    unsigned period;
    unsigned last_element; /* its index if a step touches it alone, or 0; its row is `period` */
    unsigned step_count;
    struct fz_table old;
    struct fz_allowed stored;
    struct fz_step_values steps[FZ_STEPS_A_REGION];
};

/* One for each region, to be freed. */
struct fz_outcomes *fz_outcomes_of(const struct fz_program *program);
const struct fz_step_values *fz_values_of(const struct fz_outcomes *all,
                                          const struct fz_step *step);
unsigned fz_row(const struct fz_outcomes *outcomes, unsigned element);
unsigned fz_row_count(const struct fz_outcomes *outcomes);

#endif
