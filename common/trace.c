#include "common/trace.h"

const char *const rc_measure_keys[] = {
    [RC_MEASURE_ELEMENTS] = "elements",   [RC_MEASURE_BYTES] = "bytes",
    [RC_MEASURE_PIECE] = "piece",         [RC_MEASURE_PIECES] = "pieces",
    [RC_MEASURE_REMAINDER] = "remainder", [RC_MEASURE_OUTSTANDING] = "outstanding",
    [RC_MEASURE_WINDOWS] = "windows",     [RC_MEASURE_WINDOW_BYTES] = "window_bytes",
    [RC_MEASURE_UNIT] = "unit",           [RC_MEASURE_REGIONS] = "regions",
};

const char *const rc_flag_traits[] = {
    [RC_FLAG_AT_END] = "finish=at_end",
    [RC_FLAG_WAIT] = "finish=wait",
    [RC_FLAG_FLUSH] = "finish=flush",
    [RC_FLAG_FLUSH_ALL] = "finish=flush_all",
    [RC_FLAG_FLUSH_LOCAL] = "finish=flush_local",
    [RC_FLAG_FLUSH_LOCAL_ALL] = "finish=flush_local_all",
    [RC_FLAG_FINISHED_LATER] = "finish=later",
    [RC_FLAG_SKIPPED_BY_FLUSH_LOCAL] = "skipped_by=flush_local",
    [RC_FLAG_ALL_TARGETS] = "target=all",
    [RC_FLAG_ORDERED] = "ordered=yes",
    [RC_FLAG_AFTER_FETCH] = "previous=fetch",
    [RC_FLAG_PAST_2G] = "distance=past_2g",
    [RC_FLAG_PAST_4G] = "distance=past_4g",
    [RC_FLAG_QUEUED] = "queued=yes",
    [RC_FLAG_CONTENDED] = "contended=yes",
    [RC_FLAG_THREAD_MULTIPLE] = "threads=multiple",
    [RC_FLAG_ONE_WINDOW] = "threads=one_window",
    [RC_FLAG_WINDOW_EACH] = "threads=window_each",
    [RC_FLAG_DETACHES] = "detaches=yes",
    [RC_FLAG_ATTACHES_MEANWHILE] = "attaches=meanwhile",
    [RC_FLAG_REPEATS_WINDOW] = "repeats=window",
    [RC_FLAG_REPEATS_ATTACHMENT] = "repeats=attachment",
    [RC_FLAG_REPEATS_EPOCH] = "repeats=epoch",
    [RC_FLAG_REPEATS_FLUSH] = "repeats=flush",
    [RC_FLAG_NO_LOCKS] = "hint=no_locks",
    [RC_FLAG_NULL_ORIGIN] = "buffers=null",
    [RC_FLAG_AMONG_REQUESTS] = "way=waitall",
};
