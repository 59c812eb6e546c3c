#include "support/runtime/record.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { FLUSHES_A_SECOND = 5 };

int rc_argc;
char **rc_argv;
const char *rc_input_path;

static int stream = -1;

void rc_record_arguments(int argc, char **argv)
{
    rc_argc = argc;
    rc_argv = argv;
}

void rc_record_to(const char *directory)
{
    char host[256] = "";
    char path[PATH_MAX];

    gethostname(host, sizeof host - 1);
    snprintf(path, sizeof path, "%s/%s.%ld.stream", directory, host, (long)getpid());
    stream = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (stream < 0)
        rc_die("on %s, cannot write %s: %s; every host must see the run directory", host, path,
               strerror(errno));
    rc_record("process\t%s\t%ld", host, (long)getpid());
}

bool rc_under_harness(void)
{
    return stream >= 0;
}

int rc_record_descriptor(void)
{
    return rc_under_harness() ? stream : STDOUT_FILENO;
}

/* Each line takes one write, without stdio. A stdio buffer would lose lines in a crash, and would
 * show as a leak. */
__attribute__((format(printf, 2, 0))) static bool write_line(int descriptor, const char *format,
                                                             va_list arguments)
{
    char line[4 * RC_MAX_MESSAGE];

    vsnprintf(line, sizeof line - 1, format, arguments);
    size_t length = strlen(line);
    for (char *newline = line; (newline = strchr(newline, '\n'));)
        *newline = ' ';
    line[length++] = '\n';
    return write(descriptor, line, length) == (ssize_t)length;
}

/* NFS keeps writes on the writing host until a descriptor of the file is closed, and a harness on
 * another host would take the silence for a hang. Unlike a sync, this costs a local disk nothing.
 */
void rc_record_flush(void)
{
    if (rc_under_harness())
        close(fcntl(stream, F_DUPFD_CLOEXEC, 0));
}

/* A flush is a round trip to the server, too expensive for each of thousands of cases. The lines
 * that follow the last one go out with the watchdog's line about a stall or crash, or at the exit.
 */
static void flush_now_and_then(void)
{
    static _Atomic time_t last_tick = -1;
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    const time_t tick =
        FLUSHES_A_SECOND * time.tv_sec + time.tv_nsec / (1000000000 / FLUSHES_A_SECOND);
    if (atomic_exchange(&last_tick, tick) != tick)
        rc_record_flush();
}

void rc_record(const char *format, ...)
{
    if (!rc_under_harness())
        return;
    va_list arguments;
    va_start(arguments, format);
    const bool written = write_line(stream, format, arguments);
    va_end(arguments);
    if (!written)
        rc_die("cannot write the case stream; is the disk full?");
    flush_now_and_then();
}

void rc_tap(const char *format, ...)
{
    if (rc_under_harness())
        return;
    va_list arguments;
    va_start(arguments, format);
    write_line(STDOUT_FILENO, format, arguments);
    va_end(arguments);
}

void rc_die(const char *format, ...)
{
    char message[4 * RC_MAX_MESSAGE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, message);
    if (rc_under_harness())
        dprintf(stream, "trouble\t%s\n", message);
    _exit(RC_EXIT_USAGE);
}
