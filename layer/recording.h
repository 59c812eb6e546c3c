/* Records the windows, epochs and calls of a program exactly, for a replay. Each distinct one is
 * kept once, so a loop adds nothing. support/program/recording.c makes programs of them. */
#ifndef LAYER_RECORDING_H
#define LAYER_RECORDING_H

#include "layer/trace_file.h"

#include <mpi.h>
#include <stdbool.h>

struct access;
struct window;

/* What a window adds to the recording. */
struct recording {
    struct rc_trace_record *kind;     /* which windows with the same words share */
    struct rc_trace_record *attached; /* the same again, at its first MPI_Win_attach */
    struct rc_trace_epoch *epoch;     /* the open one, or NULL */
    uint64_t order;                   /* of its last epoch */
    uint64_t before;                  /* the mode and asserts of the epoch before the open one */
    uint64_t pages;                   /* that its regions have ever started on */
    unsigned depth;                   /* its locks, starts and posts that have not been ended */
    bool has_new_call;
};

/* recording_calls.c. Windows and calls, in the words of a generated program. */
void recording_window(const struct call_site *site, struct window *window, MPI_Info info);
void recording_attach(const struct call_site *site, struct window *window, const void *base);

/* The calls that share one record of traits. Only the first few kinds of them are kept. */
struct variants {
    uint64_t left_out; /* the id of the record that stands for all others */
    unsigned count;
};

/* `words` name the call and its operator. Returns the id of its record. */
uint64_t recording_call(const struct call_site *site, struct window *window,
                        const struct access *access, const char *words, struct variants *variants);

/* recording_epochs.c. `like` has the mode, asserts, group and opener. `target` is the rank that is
 * locked, or negative. */
void recording_open(struct window *window, const struct rc_trace_epoch_head *like, int target);
void recording_close(struct window *window);
/* Ends the open epoch whatever its depth, as a fence with these asserts or MPI_Win_free does. */
void recording_end(struct window *window, int asserts);

void recording_step(struct window *window, uint64_t call, const struct access *access);
/* A flush of the calls to a rank, or to every rank if that is negative. */
void recording_flush(struct window *window, int rank, enum rc_flag finish);
void recording_requests_done(void);

#endif
