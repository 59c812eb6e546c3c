/* Reads the case streams that the ranks of one launch write; docs/internals.md has the format. */
#ifndef HARNESS_STREAM_H
#define HARNESS_STREAM_H

#include "harness/model/finding.h"
#include "harness/model/observation.h"

struct rank_log {
    char *path;
    const char *host;
    int rank; /* -1 until MPI has started */
    int size;
    size_t begun; /* how many cases it has begun */
    bool in_case;
    bool slow;
    bool done;
    const char *signal; /* that it died of; "exit" if the library called exit */
    const char *call;   /* that it crashed or stalled in */
    bool stalled;
    /* While it is stalled: the share of its last second in which it waited for a core. */
    double share_without_core;

    /* A rank sends these details before the failure that they belong to. */
    uint64_t growth;
    const char *class;
    const char *section;

    struct text backtrace;
    struct strings remarks; /* lines that only the probe writes */
    long long offset;
};

/* What all ranks said about one case. */
struct case_log {
    struct failures failures; /* in the order of their ranks */
    struct {
        VECTOR_OF(int);
    } failed_ranks;
    const char *skip;
    /* If the launcher now ends the job or hangs, the case is skipped with this reason; see
     * rc_attempt. */
    const char *attempt;
    const char *trouble;
    struct text traits; /* those that the case reported while it ran */
    struct usage usage;
    /* Of the blocks that it holds; an origin is here once for each rank that has it. */
    struct strings origins;
    bool origins_changed; /* the reader of the stream clears this */
    bool by_chance;       /* it skipped because its ranks did not meet in a race */
    bool left_halfway;    /* it ended early after an error, so it did not free its memory */
    bool ended;
};

struct stream {
    const char *directory;
    int np;
    struct {
        VECTOR_OF(struct rank_log);
    } ranks;
    struct case_log *cases;
    /* This gets smaller if the ranks end early and leave the last cases to another launch. */
    size_t case_count;
    size_t ended;   /* cases that some rank has ended */
    size_t culprit; /* the first case that broke the launch; case_count if that came after them */
    bool broken;    /* a rank has crashed or given up */
    bool abandoned; /* that rank has finished writing, so the launch can be ended */
    const char *trouble; /* a problem of the suite itself, outside any case */
};

struct stream stream_open(const char *directory, size_t case_count, int np);
/* Reads what is new, and returns whether it shows progress. */
bool stream_poll(struct stream *stream);
/* Reads the rest, and removes the files. */
void stream_finish(struct stream *stream);
void stream_free(struct stream *stream);
void stream_take_line(struct stream *stream, struct rank_log *rank, char *line);

/* "rank 1" */
const char *rank_name(int rank);

const struct rank_log *stream_rank(const struct stream *stream, int rank);
/* The lowest rank that crashed in the earliest case, or NULL. */
const struct rank_log *stream_crashed_rank(const struct stream *stream);
/* Whether every rank has begun a case and none has finished MPI_Finalize. Before and after that, a
 * launch gets a longer time-out. */
bool stream_is_under_way(const struct stream *stream);
/* Whether any rank has begun a case. */
bool stream_has_begun(const struct stream *stream);
bool stream_is_slow(const struct stream *stream);
bool stream_all_done(const struct stream *stream);

/* The largest share of the time that any stalled rank has lately had to wait for a core. */
double stream_share_without_core(const struct stream *stream);

#endif
