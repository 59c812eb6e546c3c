/* The append-only record of a run: one JSON object a line, in groups that end with a commit line.
 * A group that was cut off, by SIGKILL or a full disk, is as if it had never been written.
 * The file is plain while its run is at work, and is compressed, as PATH.gz, when the run ends.
 * Every `path` here is the name of the plain file, whichever of the two exists. */
#ifndef HARNESS_JOURNAL_H
#define HARNESS_JOURNAL_H

#include "harness/model/run.h"

#include <sys/types.h>

struct journal {
    const char *path;
    int descriptor;
    struct text group; /* the records that are not committed yet */
    off_t read_up_to;  /* where journal_catch_up goes on */
};

/* Appending to one file from several hosts is unsafe, so each shard has a journal of its own. */
const char *journal_path(const char *directory, uint64_t shard);

/* The file that holds the journal now, plain or compressed; NULL if there is none. */
const char *journal_file(const char *path);

/* Those of the plain and the compressed file that exist. A kill can leave both. */
struct strings journal_files(const char *path);

/* A file that has one of the journal's two names but was not written by rmacheck; or NULL. */
const char *journal_foreign_file(const char *path);

/* The journals that rmacheck wrote in the directory. */
struct strings journal_paths(const char *directory);

/* Appends to the journal if there is one, and unpacks it first if need be. */
struct journal journal_open(const char *path);
void journal_header(struct journal *journal, const struct run *run);
void journal_stack(struct journal *journal, const struct stack *stack);
void journal_case(struct journal *journal, const struct test_case *each);
void journal_observation(struct journal *journal, const struct observation *observation);
void journal_origins(struct journal *journal, const struct observation *observation);
void journal_finding(struct journal *journal, const struct finding *finding);
void journal_commit(struct journal *journal);

/* Commits and compresses. No other process may still be appending. */
void journal_close(struct journal *journal);

void journal_read(struct run *run, const char *path);

/* Says that all that the open journal holds so far is in memory, as journal_open also does. */
void journal_mark_read(struct journal *journal);

/* Reads the groups that were committed, by any process, since the last call or journal_mark_read.
 * A group that is still being written is left for the next call. */
void journal_catch_up(struct journal *journal, struct run *run);

#endif
