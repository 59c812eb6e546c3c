/* Which cases a run has. The test programs describe their own cases. */
#ifndef HARNESS_PLAN_H
#define HARNESS_PLAN_H

#include "harness/base/text.h"

struct planned_case {
    const char *id;
    const char *program; /* its own, relative to the home directory */
    const char *runner;  /* "world" and "threads" cases share launches; "own" ones do not */
    const char *flavour;
    bool native_only;
    bool quick;
    bool quick_under_valgrind;
    bool advisory;
};

struct plan {
    VECTOR_OF(struct planned_case);
};

struct plan plan_catalog(bool full);

/* The cases of the level that the patterns select, or all. A pattern that selects no quick case
 * reaches into the full level; one that selects nothing is rejected. */
struct plan plan_select(bool full, const struct strings *patterns);

/* Equal for equal plans. */
const char *plan_hash(const struct plan *plan);
/* Keeps share `shard` (from 1) of `shards`. */
void plan_keep_shard(struct plan *plan, uint64_t shard, uint64_t shards);

/* "c_flush" from "c_flush/create/...". */
const char *test_of(const char *id);

#endif
