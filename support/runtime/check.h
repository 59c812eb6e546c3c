/* Assertions. A failed one is recorded and the case goes on, so that the ranks stay in step. */
#ifndef RC_CHECK_H
#define RC_CHECK_H

#include "support/runtime/record.h"
#include "support/runtime/watchdog.h"

#include <stdint.h>

/* `check` is a short word that expected files match on, such as "target" or "exclusion". */
#define RC_CHECK(check, condition, ...) rc_check(check, condition, __VA_ARGS__)
#define RC_CHECK_EQUAL(check, found, expected) \
    rc_check_equal(check, __FILE__, __LINE__, #found, (intmax_t)(found), (intmax_t)(expected))
#define RC_CHECK_TEXT(check, found, expected) \
    rc_check_text(check, __FILE__, __LINE__, #found, found, expected)

/* Makes an MPI call that must succeed. An error ends the launch. */
#define RC_MPI(call) (rc_watchdog_call(#call), rc_require_success(#call, call), rc_progress())

/* The same for a call in a waiting loop, where returning is no sign of progress. */
#define RC_MPI_POLL(call) (rc_watchdog_call(#call), rc_require_success(#call, call))

/* Records an error, but goes on; true on success. */
#define RC_MPI_TRY(call) (rc_watchdog_call(#call), rc_note_status(#call, call))

/* These are macros so that each failure can say where it was found. */
#define rc_check(check, holds, ...) rc_check_at(__FILE__, __LINE__, check, holds, __VA_ARGS__)
#define rc_note_status(call, status) rc_note_status_at(__FILE__, __LINE__, call, status)
#define rc_require_success(call, status) rc_require_success_at(__FILE__, __LINE__, call, status)

/* Records a failure with any outcome: "wrong", "error" or "leak". */
#define rc_fail(outcome, check, ...) rc_fail_at(__FILE__, __LINE__, outcome, check, __VA_ARGS__)

bool rc_check_at(const char *file, int line, const char *check, bool holds, const char *format, ...)
    RC_PRINTF(5);
bool rc_check_equal(const char *check, const char *file, int line, const char *what, intmax_t found,
                    intmax_t expected);
bool rc_check_text(const char *check, const char *file, int line, const char *what,
                   const char *found, const char *expected);
void rc_fail_at(const char *file, int line, const char *outcome, const char *check,
                const char *format, ...) RC_PRINTF(5);
bool rc_note_status_at(const char *file, int line, const char *call, int status);
void rc_require_success_at(const char *file, int line, const char *call, int status);

/* Records that the suite itself could not do its work, which is no fault of the library's. */
void rc_trouble(const char *format, ...) RC_PRINTF(1);

/* "MPI_ERR_RANK" and the like, for the class of an error code. */
const char *rc_error_name(int status);

/* Zeroed memory; running out of it ends the launch. */
void *rc_alloc(size_t count, size_t size);

/* For runners: what the checks of the current case have found on this rank. */
struct rc_tally {
    bool checked;
    bool failed;
    char message[RC_MAX_MESSAGE];
};
void rc_tally_reset(void);
/* From now on, failures cite this section of the standard; NULL for none. */
void rc_tally_cite(const char *section);
struct rc_tally rc_tally(void);

#endif
