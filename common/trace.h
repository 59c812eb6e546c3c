/* The trace file, in which the layer in one process tells the harness what a user's program does.
 *
 * It is a row of pages: the first is `rc_trace_header`, and each other an `rc_trace_record`. The
 * layer maps it and changes it in place, so a call costs no write, and the file is up to date even
 * when the process is killed. Both sides come from one build, and so agree on its layout. */
#ifndef RC_TRACE_H
#define RC_TRACE_H

#include <stdint.h>

#define RC_TRACE_VARIABLE "RMACHECK_TRACE" /* the directory for the files */
#define RC_TRACE_SUFFIX ".trace"

enum { RC_RECORD_BYTES = 1024, RC_RECORD_FRAMES = 24, RC_RECORD_TEXT = 600, RC_CALL_NAME = 40 };

/* Bits of `rc_trace_header.events`. */
enum rc_event {
    RC_EVENT_STARTED = 1 << 0,   /* it has a rank in MPI_COMM_WORLD */
    RC_EVENT_SPAWNED = 1 << 1,   /* by the program, not by the launcher */
    RC_EVENT_FINALIZED = 1 << 2, /* MPI, and any sessions */
    RC_EVENT_ABORTED = 1 << 3,   /* `status` is the code of MPI_Abort */
    RC_EVENT_EXITED = 1 << 4,    /* `status` is that of exit */
    RC_EVENT_OTHER_MPI = 1 << 5, /* it uses another MPI library, so the layer has ended it */
    RC_EVENT_FULL = 1 << 6,      /* the file could not grow, so records are missing */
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
};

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
    RC_FLAG_REPEATS_WINDOW,
    RC_FLAG_REPEATS_ATTACHMENT,
    RC_FLAG_REPEATS_EPOCH,
    RC_FLAG_REPEATS_FLUSH,
    RC_FLAG_NO_LOCKS,
    RC_FLAG_NULL_ORIGIN,
    RC_FLAG_AMONG_REQUESTS,
    RC_FLAG_COUNT
};
_Static_assert(RC_FLAG_COUNT <= 32, "each flag needs a bit");
extern const char *const rc_flag_traits[RC_FLAG_COUNT];

struct rc_trace_record {
    uint32_t kind;
    uint32_t flags;
    uint64_t count;
    uint64_t bytes;
    uint64_t location; /* a hash of the window, rank and offset of the first atomic call, or 0 */
    uint64_t least[RC_MEASURE_COUNT]; /* more than `most` where nothing was measured */
    uint64_t most[RC_MEASURE_COUNT];
    uint64_t frames[RC_RECORD_FRAMES]; /* return addresses of the first such call, up to a 0 */
    char call[RC_CALL_NAME];
    char text[RC_RECORD_TEXT];
};

union rc_trace_page {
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
