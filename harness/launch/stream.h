/* Reads the case streams that the ranks of one launch write; docs/internals.md has the format. */
#ifndef HARNESS_STREAM_H
#define HARNESS_STREAM_H

#include "harness/model/run.h"

struct rank_log {
    const char *path;
    const char *host;
    int rank; /* -1 until MPI has started */
    int size;
    size_t begun; /* how many cases it has begun */
    bool in_case;
    bool slow;
    bool done;
    const char *signal; /* that it died of; "exit" if the library called exit */
    const char *call;   /* that it crashed or stalled in */
    struct text backtrace;
    struct strings remarks; /* lines that only the probe writes */
    long long offset;
};

/* What all ranks said about one case. */
struct case_log {
    enum outcome outcome;
    int rank;
    bool ended;
    const char *check;
    const char *message;
    uint64_t bytes;
};

struct stream {
    const char *directory;
    int np;
    struct {
        VECTOR_OF(struct rank_log);
    } ranks;
    struct case_log *cases;
    size_t case_count;
    size_t ended;   /* cases that some rank has ended */
    size_t culprit; /* the first case that broke the launch; case_count if that came after them */
    bool broken;    /* a rank has crashed, given up, or found memory overwritten */
    bool abandoned; /* and has nothing more to say */
};

struct stream stream_open(const char *directory, size_t case_count, int np);
/* Reads what is new, and returns whether it shows progress. */
bool stream_poll(struct stream *stream);
/* Reads the rest, and removes the files. */
void stream_finish(struct stream *stream);
void stream_free(struct stream *stream);
void stream_take_line(struct stream *stream, struct rank_log *rank, char *line);

const struct rank_log *stream_rank(const struct stream *stream, int rank);
/* The lowest rank that crashed in the earliest case, or NULL. */
const struct rank_log *stream_crashed_rank(const struct stream *stream);
bool stream_is_in_a_case(const struct stream *stream);
bool stream_is_slow(const struct stream *stream);
bool stream_all_done(const struct stream *stream);

#endif
