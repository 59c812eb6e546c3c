/* The trace file, in which the layer in one process tells the harness what a user's program does.
 *
 * It is a row of pages: the first is `rc_trace_header`, and each other an `rc_trace_record` or
 * an `rc_trace_epoch`. The layer maps it and changes it in place, so a call costs no write, and the
 * file is up to date even when the process is killed. Both sides come from one build, and so agree
 * on its layout. */
#ifndef RC_TRACE_H
#define RC_TRACE_H

#include <stdint.h>

#define RC_TRACE_VARIABLE "RMACHECK_TRACE" /* the directory for the files */
#define RC_TRACE_SUFFIX ".trace"

enum { RC_RECORD_BYTES = 1024, RC_RECORD_FRAMES = 24, RC_RECORD_TEXT = 584, RC_CALL_NAME = 40 };

/* Bits of `rc_trace_header.events`. */
enum rc_event {
    RC_EVENT_STARTED = 1 << 0,    /* it has a rank in MPI_COMM_WORLD */
    RC_EVENT_SPAWNED = 1 << 1,    /* by the program, not by the launcher */
    RC_EVENT_FINALIZED = 1 << 2,  /* MPI, and any sessions */
    RC_EVENT_ABORTED = 1 << 3,    /* `status` is the code of MPI_Abort */
    RC_EVENT_EXITED = 1 << 4,     /* `status` is that of exit */
    RC_EVENT_OTHER_MPI = 1 << 5,  /* it uses another MPI library, so the layer has ended it */
    RC_EVENT_FULL = 1 << 6,       /* the file could not grow, so records are missing */
    RC_EVENT_FINALIZING = 1 << 7, /* it has called MPI_Finalize */
};

struct rc_trace_header {
    uint32_t events;
    int32_t pid;
    int32_t rank;
    int32_t size;
    int32_t status;
    uint32_t in_call; /* if not, the call is the last that it made */
    uint64_t caller;
    char call[RC_CALL_NAME];
    char library[RC_RECORD_TEXT];
};

enum rc_record_kind {
    RC_RECORD_UNUSED,
    RC_RECORD_MODULE,  /* `text` is a loaded file; `frames` are its start, end and load bias */
    RC_RECORD_USE,     /* `text` is the traits that all of these calls share */
    RC_RECORD_MAKER,   /* `text` is the kind of object; `count` and `bytes` are those not freed */
    RC_RECORD_MISTAKE, /* `text` says what was wrong with the first such call */

    /* The recording, from which support/program/recording.c makes programs. `text` has the words
     * for their items, or RC_LEFT_OUT and the reason why there are none. */
    RC_RECORD_WINDOW, /* `count` were made; `bytes` is their further regions; `flags` is 1 if some
                         of their epochs were not kept */
    RC_RECORD_CALL,
    RC_RECORD_MORE_TEXT, /* `text` goes on from the page before */
    RC_RECORD_EPOCH,
};

#define RC_LEFT_OUT "!"
enum { RC_REPLAY_RANKS = 8, RC_REPLAY_ELEMENTS = 1 << 23 };

/* The keys and values of a replay's hints are written into C as they are, so they must be plain. */
#define RC_HINT_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.,:+-"
enum { RC_LONGEST_HINT_WORD = 63 };

/* Traits that are numbers, of which a record keeps the least and the most. */
enum rc_measure {
    RC_MEASURE_ELEMENTS,
    RC_MEASURE_BYTES,
    RC_MEASURE_PIECE,
    RC_MEASURE_PIECES,
    RC_MEASURE_REMAINDER,
    RC_MEASURE_OUTSTANDING,
    RC_MEASURE_WINDOWS,
    RC_MEASURE_WINDOW_BYTES,
    RC_MEASURE_UNIT,
    RC_MEASURE_REGIONS,
    RC_MEASURE_COUNT
};
extern const char *const rc_measure_keys[RC_MEASURE_COUNT];

/* Traits that become known only through later calls. Each is a bit of `rc_trace_record.flags`. */
enum rc_flag {
    RC_FLAG_AT_END,
    RC_FLAG_WAIT,
    RC_FLAG_FLUSH,
    RC_FLAG_FLUSH_ALL,
    RC_FLAG_FLUSH_LOCAL,
    RC_FLAG_FLUSH_LOCAL_ALL,
    RC_FLAG_FINISHED_LATER,
    RC_FLAG_SKIPPED_BY_FLUSH_LOCAL,
    RC_FLAG_ALL_TARGETS,
    RC_FLAG_ORDERED,
    RC_FLAG_AFTER_FETCH,
    RC_FLAG_PAST_2G,
    RC_FLAG_PAST_4G,
    RC_FLAG_QUEUED,
    RC_FLAG_CONTENDED, /* the harness sets it, where several ranks have the same `location` */
    RC_FLAG_THREAD_MULTIPLE,
    RC_FLAG_ONE_WINDOW,
    RC_FLAG_WINDOW_EACH,
    RC_FLAG_DETACHES,
    RC_FLAG_ATTACHES_MEANWHILE,
    RC_FLAG_ATTACHES_ADJACENT,
    RC_FLAG_REPEATS_WINDOW,
    RC_FLAG_REPEATS_ATTACHMENT,
    RC_FLAG_REPEATS_EPOCH,
    RC_FLAG_REPEATS_FLUSH,
    RC_FLAG_NO_LOCKS,
    RC_FLAG_UNEQUAL_UNITS,
    RC_FLAG_NULL_ORIGIN,
    RC_FLAG_AMONG_REQUESTS,
    RC_FLAG_COUNT
};
_Static_assert(RC_FLAG_COUNT <= 32, "each flag needs a bit");
extern const char *const rc_flag_traits[RC_FLAG_COUNT];

struct rc_trace_record {
    uint32_t kind;
    uint32_t flags;
    uint64_t id; /* differs between the records of all processes, and is never 0 */
    uint64_t count;
    uint64_t bytes;
    uint64_t held;     /* of a lock: the windows that it has locked, and that are still locked */
    uint64_t location; /* a hash of the window, rank and offset of the first atomic call, or 0 */
    uint64_t least[RC_MEASURE_COUNT]; /* more than `most` where nothing was measured */
    uint64_t most[RC_MEASURE_COUNT];
    uint64_t frames[RC_RECORD_FRAMES]; /* return addresses of the first such call, up to a 0 */
    char call[RC_CALL_NAME];
    char text[RC_RECORD_TEXT];
};

/* The calls of an epoch that are alike and have one target. */
struct rc_trace_step {
    uint64_t call;        /* the id of its record; 0 for a rank that is locked and not accessed */
    int64_t displacement; /* of the first */
    int32_t target;
    uint16_t under_way;
    uint16_t repeats; /* the most that were under way together */
    uint8_t finishes; /* a bit for each `rc_flag` that has completed one before the epoch's end */
    uint8_t first_finish; /* an `rc_flag` */
    uint8_t has_request;
};

/* Whether a start or post names every rank, some, or none. */
enum rc_trace_group { RC_GROUP_OF_ALL, RC_GROUP_OF_SOME, RC_GROUP_OF_NONE };

struct rc_trace_epoch_head {
    uint32_t kind;
    uint32_t step_count;
    uint64_t window;        /* the id of its record */
    uint64_t window_number; /* the same on all ranks, if they make the same windows */
    uint64_t opener;        /* the id of the record of the call that opened it */
    uint64_t order;         /* among the epochs of the window; equal on ranks that are in step */
    int32_t rank;           /* in the window */
    uint32_t asserts;       /* as MPI takes them */
    uint8_t mode;           /* an `rc_mode` of support/api/epoch.h, plus 1 */
    uint8_t group;
    uint8_t polls;
    uint8_t locks_all; /* several ranks were locked at once */
    uint8_t has_other_windows;
};

enum { RC_EPOCH_STEPS = 28 };

struct rc_trace_epoch {
    struct rc_trace_epoch_head head;
    struct rc_trace_step steps[RC_EPOCH_STEPS];
};

union rc_trace_page {
    struct rc_trace_epoch epoch;
    struct rc_trace_header header;
    struct rc_trace_record record;
    char bytes[RC_RECORD_BYTES];
};
_Static_assert(sizeof(union rc_trace_page) == RC_RECORD_BYTES, "a record must fit its page");

static inline void rc_add_measure(struct rc_trace_record *record, enum rc_measure measure,
                                  uint64_t value)
{
    if (value < record->least[measure])
        record->least[measure] = value;
    if (value > record->most[measure])
        record->most[measure] = value;
}

#endif
