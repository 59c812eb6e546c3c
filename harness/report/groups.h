/* Results and findings in the groups that reports show. */
#ifndef HARNESS_GROUPS_H
#define HARNESS_GROUPS_H

#include "harness/model/run.h"

struct result_list {
    VECTOR_OF(const struct result *);
};

struct group {
    struct result_list results; /* of one transport and verdict; the first stands for all */
    size_t not_run;             /* cases that sampling left out because of it */
};

struct groups {
    VECTOR_OF(struct group);
};

/* Failed and fixed cases, worst verdict first, except those that rest on findings. The groups point
 * into the run. */
struct groups groups_of(const struct run *run);
void groups_free(struct groups *groups);

/* "all with op=bxor width=8, in c_accumulate, c_fetch_and_op" */
const char *group_extent(const struct group *group);

/* Findings that differ only in their case. */
struct finding_group {
    const struct finding *first;
    struct strings ids;
};

struct finding_groups {
    VECTOR_OF(struct finding_group);
};

/* Worst first. */
struct finding_groups finding_groups_of(const struct findings *findings);
void finding_groups_free(struct finding_groups *groups);

/* Equal for findings of one cause. One object that is lost takes many blocks with it, so an owner's
 * leaks of one growth class count as one. */
const char *finding_cause(const struct finding *finding);

/* The number of new failures, as every report counts them, on one transport or, given NULL, on all.
 */
size_t count_new_causes(const struct run *run, const char *transport);

/* The minor findings of one transport, verdict and owner, each in the case that has most of it. */
struct owner_total {
    const char *transport;
    const char *owner;
    enum verdict verdict;
    uint64_t bytes;
    uint64_t blocks;
    uint64_t sites;
    const struct finding *largest;
};

struct owner_totals {
    VECTOR_OF(struct owner_total);
};

/* A leak that is neither new nor old, and does not grow. */
bool is_minor_finding(const struct finding *finding);
struct owner_totals owner_totals_of(const struct finding_groups *groups);

#endif
