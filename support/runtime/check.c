#include "support/runtime/check.h"

#include "common/outcome.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CHECKS = 32, MAX_CHECK_NAME = 64 };

static atomic_bool checked;
static const char *cited_section;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char failed_checks[MAX_CHECKS][MAX_CHECK_NAME];
static size_t failed_count;
static char first_message[RC_MAX_MESSAGE];

void rc_tally_reset(void)
{
    checked = false;
    failed_count = 0;
}

void rc_tally_cite(const char *section)
{
    cited_section = section;
}

struct rc_tally rc_tally(void)
{
    struct rc_tally tally = {.checked = checked, .failed = failed_count > 0};

    if (tally.failed)
        memcpy(tally.message, first_message, sizeof first_message);
    return tally;
}

/* A check may fail for a thousand elements, but is reported only once. Returns whether to report
 * this failure. */
static bool note_failure(const char *check, const char *message)
{
    size_t index = 0;

    pthread_mutex_lock(&lock);
    while (index < failed_count && strncmp(failed_checks[index], check, MAX_CHECK_NAME - 1) != 0)
        index++;
    const bool is_first = index == failed_count;
    if (failed_count == 0)
        snprintf(first_message, sizeof first_message, "%s", message);
    if (is_first && index < MAX_CHECKS)
        snprintf(failed_checks[failed_count++], MAX_CHECK_NAME, "%s", check);
    pthread_mutex_unlock(&lock);
    return is_first;
}

__attribute__((format(printf, 5, 0))) static void fail(const char *file, int line,
                                                       const char *outcome, const char *check,
                                                       const char *format, va_list arguments)
{
    enum { SECTION_BYTES = 40, LOCATION_BYTES = 80 };
    const char *slash = strrchr(file, '/');
    char message[RC_MAX_MESSAGE];

    vsnprintf(message, sizeof message - SECTION_BYTES - LOCATION_BYTES, format, arguments);
    if (cited_section)
        snprintf(message + strlen(message), SECTION_BYTES, " [MPI 4.1, section %s]", cited_section);
    snprintf(message + strlen(message), LOCATION_BYTES, " (%s:%d)", slash ? slash + 1 : file, line);
    if (note_failure(check, message)) {
        rc_record("section\t%s", cited_section ? cited_section : "");
        rc_record("fail\t%s\t%s\t%s", outcome, check, message);
    }
    /* An overrun has damaged memory, so later cases in this process could fail through no fault of
     * their own. The launch ends here. */
    if (rc_check_kind(check) == CHECK_OVERRUN && rc_under_harness())
        rc_abandon();
}

void rc_fail_at(const char *file, int line, const char *outcome, const char *check,
                const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    fail(file, line, outcome, check, format, arguments);
    va_end(arguments);
}

void rc_trouble(const char *format, ...)
{
    char message[RC_MAX_MESSAGE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (note_failure("", message))
        rc_record("trouble\t%s", message);
}

bool rc_check_at(const char *file, int line, const char *check, bool holds, const char *format, ...)
{
    checked = true;
    if (!holds) {
        va_list arguments;
        va_start(arguments, format);
        fail(file, line, "wrong", check, format, arguments);
        va_end(arguments);
    }
    return holds;
}

bool rc_check_equal(const char *check, const char *file, int line, const char *what, intmax_t found,
                    intmax_t expected)
{
    return rc_check_at(file, line, check, found == expected,
                       "%s should be %" PRIdMAX ", found %" PRIdMAX, what, expected, found);
}

bool rc_check_text(const char *check, const char *file, int line, const char *what,
                   const char *found, const char *expected)
{
    return rc_check_at(file, line, check, strcmp(found, expected) == 0,
                       "%s should be \"%s\", found \"%s\"", what, expected, found);
}

void *rc_alloc(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);

    if (!memory) {
        rc_trouble("out of memory for %zu items of %zu bytes", count, size);
        rc_tap("Bail out! out of memory");
        rc_abandon();
    }
    return memory;
}
