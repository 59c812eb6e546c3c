/* Reads what the layer has recorded of one launch; common/trace.h has the format. */
#ifndef FZ_RECORDING_H
#define FZ_RECORDING_H

#include "common/trace.h"
#include "support/program/input.h"

/* A distinct window or call of one process. */
struct fz_record {
    uint64_t id;
    char *words;
    uint64_t made;        /* how many windows it stands for */
    uint64_t attachments; /* of a window: its regions beyond the first */
    bool is_window;
    bool lacks_epochs; /* the window had more kinds of epoch than the layer keeps */
};

struct fz_recording {
    struct fz_record *records; /* by id, and so for each process in the order of their making */
    size_t record_count;
    struct rc_trace_epoch *epochs; /* by window, and then in the order of the program */
    size_t epoch_count;
};

/* Ends the program if the directory cannot be read. */
struct fz_recording fz_recording_read(const char *directory);
void fz_recording_free(struct fz_recording *recording);

/* NULL if there is none, as when a process was killed while it wrote. */
const struct fz_record *fz_record_with(const struct fz_recording *recording, uint64_t id);

/* replays.c. Prints the programs that replay the recording: first each window alone, then each call
 * alone, and then the epochs of each window in sequence. A line has three fields, with tabs between
 * them: "alone" or "sequence"; the ids of the records that it replays; and the program, or
 * RC_LEFT_OUT and the reason why there is none.
 *
 * It leaves out the records that the input's "failed" lines name, and the programs that its "steer"
 * lines would change. */
void fz_print_replays(const struct fz_recording *recording, const struct fz_input *input);

#endif
