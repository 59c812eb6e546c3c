/* The cases of the registered tests: listing them, and finding one by its id. */
#ifndef RC_CATALOG_H
#define RC_CATALOG_H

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

enum rc_tier { RC_TIER_QUICK, RC_TIER_QUICK_NATIVE, RC_TIER_FULL };

/* Calls `visit` for each case up to the given tier. */
void rc_catalog_walk(enum rc_tier limit,
                     void (*visit)(const struct rc_entry *entry, enum rc_tier tier, void *context),
                     void *context);
bool rc_catalog_find(const char *id, struct rc_entry *entry);

void rc_entry_id(const struct rc_entry *entry, char id[RC_MAX_ID]);
const char *rc_entry_row_name(const struct rc_entry *entry, size_t axis);
/* The fewest ranks that the case can run on, or 0 for any number. */
int rc_entry_ranks(const struct rc_entry *entry);
struct rc_case rc_entry_case(const struct rc_entry *entry);

#endif
