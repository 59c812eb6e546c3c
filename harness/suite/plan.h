/* Which cases a run has. */
#ifndef HARNESS_PLAN_H
#define HARNESS_PLAN_H

#include "harness/job/catalog.h"

/* The cases of the level that the patterns select, or all. A pattern that selects no quick case
 * reaches into the full level, and so does `where`. What selects nothing is rejected. */
struct plan plan_select(const struct selection *selection);

/* Cases that need more ranks than `np` get them, unless the user has named a number. */
void plan_fit_ranks(struct plan *plan, uint64_t np, bool np_given);

/* Keeps the smoke level: within each test, enough cases for every trait to meet every call. Those
 * that bring a trait which no case before them has come first. A case that was named by its id
 * stays. */
void plan_keep_smoke(struct plan *plan);

/* Equal for equal plans. */
const char *plan_hash(const struct plan *plan);

/* Keeps share `shard` (from 1) of `shards`. */
void plan_keep_shard(struct plan *plan, uint64_t shard, uint64_t shards);

#endif
