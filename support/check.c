#include "support/check.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static atomic_bool checked;
static atomic_bool failed;
static atomic_int worst_severity;
static char first_message[RC_MAX_MESSAGE];

void rc_tally_reset(void)
{
    checked = failed = false;
    worst_severity = 0;
}

struct rc_tally rc_tally(void)
{
    struct rc_tally tally = {.checked = checked, .failed = failed};
    if (tally.failed)
        memcpy(tally.message, first_message, sizeof first_message);
    return tally;
}

static int severity_of(const char *check)
{
    return strcmp(check, "overrun") == 0 ? 2 : strcmp(check, "stray") == 0;
}

/* Later failures follow from the first, and are dropped. A write outside the data is always told,
 * because it is worse than the wrong value that may come with it. */
static void fail(const char *outcome, const char *check, const char *format, va_list arguments)
{
    const bool first = !atomic_exchange(&failed, true);
    char message[RC_MAX_MESSAGE];

    if (!first && severity_of(check) <= worst_severity)
        return;
    worst_severity = severity_of(check);
    vsnprintf(message, sizeof message, format, arguments);
    rc_record("fail\t%s\t%s\t%s", outcome, check, message);
    if (first)
        memcpy(first_message, message, sizeof message);
}

void rc_fail(const char *outcome, const char *check, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail(outcome, check, format, arguments);
    va_end(arguments);
}

bool rc_check(const char *check, bool holds, const char *format, ...)
{
    checked = true;
    if (!holds) {
        va_list arguments;
        va_start(arguments, format);
        fail("wrong", check, format, arguments);
        va_end(arguments);
    }
    return holds;
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool rc_check_equal(const char *check, const char *file, int line, const char *what, intmax_t found,
                    intmax_t expected)
{
    return rc_check(check, found == expected,
                    "%s should be %" PRIdMAX ", found %" PRIdMAX " (%s:%d)", what, expected, found,
                    base_name(file), line);
}

bool rc_check_text(const char *check, const char *file, int line, const char *what,
                   const char *found, const char *expected)
{
    return rc_check(check, strcmp(found, expected) == 0,
                    "%s should be \"%s\", found \"%s\" (%s:%d)", what, expected, found,
                    base_name(file), line);
}

void *rc_alloc(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory) {
        rc_fail("error", "calloc", "out of memory for %zu items of %zu bytes", count, size);
        rc_tap("Bail out! out of memory");
        rc_abandon();
    }
    return memory;
}
