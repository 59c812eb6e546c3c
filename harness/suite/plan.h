/* Which cases a run has. */
#ifndef HARNESS_PLAN_H
#define HARNESS_PLAN_H

#include "harness/suite/catalog.h"

/* The cases of the level that the patterns select, or all. A pattern that selects no quick case
 * reaches into the full level, and so does `where`. What selects nothing is rejected. */
struct plan plan_select(const struct selection *selection);

/* Cases that need more ranks than `np` get them, unless the user has named a number. */
void plan_fit_ranks(struct plan *plan, uint64_t np, bool np_given);

/* Of the cases for Valgrind, keeps enough to cover their traits. */
void plan_thin_for_valgrind(struct plan *plan, bool full);

/* Equal for equal plans. */
const char *plan_hash(const struct plan *plan);

/* Keeps share `shard` (from 1) of `shards`. */
void plan_keep_shard(struct plan *plan, uint64_t shard, uint64_t shards);

/* Stands for what happens to a launch of that runner after its last case. */
struct test_case finalize_case(const char *runner);

#endif
