/* The append-only record of a run: one JSON object a line, in groups that end with a commit line.
 * A group that was cut off, by SIGKILL or a full disk, is as if it had never been written. */
#ifndef HARNESS_JOURNAL_H
#define HARNESS_JOURNAL_H

#include "harness/model/run.h"

struct journal {
    const char *path;
    int descriptor;
    struct text group;
};

/* Each shard has its own, so that hosts never append to one file. */
const char *journal_path(const char *directory, uint64_t shard);
struct strings journal_paths(const char *directory);

struct journal journal_open(const char *path);
void journal_header(struct journal *journal, const struct run *run);
void journal_stack(struct journal *journal, const struct stack *stack);
void journal_result(struct journal *journal, const struct stack *stack,
                    const struct result *result);
void journal_finding(struct journal *journal, const struct finding *finding);
void journal_commit(struct journal *journal);

void journal_read(struct run *run, const char *path);

#endif
