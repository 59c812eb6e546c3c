/* What can come of a case, and which of its checks mean more than their name. */
#ifndef RC_OUTCOME_H
#define RC_OUTCOME_H

#include <stdbool.h>

/* From harmless to worst. */
enum outcome {
    OUTCOME_PASS,
    OUTCOME_SKIP,
    OUTCOME_NOT_RUN,
    OUTCOME_LEAK,
    OUTCOME_MEMORY,
    OUTCOME_ERROR,
    OUTCOME_WRONG,
    OUTCOME_HANG,
    OUTCOME_CRASH,
    OUTCOME_COUNT
};
extern const char *const rc_outcome_names[OUTCOME_COUNT];

bool rc_is_failure(enum outcome outcome);

/* A test may give its checks any name. From harmless to worst. */
enum check_kind {
    CHECK_OTHER,
    CHECK_ADDRESS, /* "alignment": where a window's memory lies */
    CHECK_GAUGE,   /* the process keeps gaining "mappings", "descriptors" or "threads" */
    CHECK_DATA,    /* "target", "result" and "completion": the values that a call should move */
    CHECK_STRAY,   /* a write into the window, but outside the data */
    CHECK_OVERRUN, /* a write outside a buffer, after which the process cannot be trusted */
};

/* `check` may be NULL. */
enum check_kind rc_check_kind(const char *check);

/* Every failed check has the outcome "wrong", but not every one means wrong data. For people,
 * gaining mappings, descriptors or threads is a leak, and a misaligned window is a fault of memory.
 */
enum outcome rc_symptom_of_check(const char *check);

#endif
