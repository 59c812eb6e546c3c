/* One case of a claim: its id, and the rows that it is given. */
#ifndef RC_ENTRY_H
#define RC_ENTRY_H

#include "support/runtime/case.h"

/* On two ranks, "all targets" are just one peer and the rank itself. So the full level runs each
 * such case again on this many ranks, under its id with "/ranks=4" at the end. */
enum { RC_MORE_RANKS = 4 };
#define RC_MORE_RANKS_SUFFIX "/ranks=4"

/* A case, kept as the row number on each axis of its claim. */
struct rc_entry {
    const struct rc_test *test;
    const struct rc_claim *claim;
    uint8_t rows[RC_MAX_AXES];
    uint64_t number;
    bool more_ranks; /* it is the copy of a case that runs on RC_MORE_RANKS ranks */
};

struct rc_plan {
    struct rc_entry *entries;
    size_t count;
    size_t capacity;
};

size_t rc_claim_axis_count(const struct rc_claim *claim);
const char *rc_axis_row_name(const struct rc_axis *axis, size_t row);
void rc_case_set_row(struct rc_case *c, const struct rc_axis *axis, size_t index);

void rc_entry_id(const struct rc_entry *entry, char id[RC_MAX_ID]);
const char *rc_entry_row_name(const struct rc_entry *entry, size_t axis);
/* The fewest ranks that the case can run on, or 0 for any number. */
int rc_entry_ranks(const struct rc_entry *entry);
struct rc_case rc_entry_case(const struct rc_entry *entry);

#endif
