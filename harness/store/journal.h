/* The append-only record of a run: one JSON object a line, in groups that end with a commit line.
 * A group that was cut off, by SIGKILL or a full disk, is as if it had never been written. */
#ifndef HARNESS_JOURNAL_H
#define HARNESS_JOURNAL_H

#include "harness/model/run.h"
#include "harness/store/ditto.h"

struct journal {
    const char *path;
    int descriptor;
    struct ditto ditto; /* of the group */
    struct text group;
};

/* Each shard has its own, so that hosts never append to one file. */
const char *journal_path(const char *directory, uint64_t shard);

/* Only files that rmacheck wrote, whatever else has such a name. */
struct strings journal_paths(const char *directory);

struct journal journal_open(const char *path);
void journal_header(struct journal *journal, const struct run *run);
void journal_stack(struct journal *journal, const struct stack *stack);
void journal_case(struct journal *journal, const struct test_case *each);
void journal_observation(struct journal *journal, const struct observation *observation);
void journal_finding(struct journal *journal, const struct finding *finding);
void journal_commit(struct journal *journal);
void journal_close(struct journal *journal);

void journal_read(struct run *run, const char *path);

#endif
