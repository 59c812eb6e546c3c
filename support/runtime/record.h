/* What a rank tells the outside: the case stream for the harness, or TAP when it runs alone. */
#ifndef RC_RECORD_H
#define RC_RECORD_H

#include <stdbool.h>
#include <stddef.h>

enum { RC_EXIT_USAGE = 2, RC_EXIT_SKIP = 77, RC_MAX_MESSAGE = 512 };

#define RC_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Opens this process's stream in `directory`. Without this call the program stands alone. */
void rc_record_to(const char *directory);
bool rc_under_harness(void);

/* The descriptor that crash handlers write to: the stream, or standard output. */
int rc_record_descriptor(void);
/* Appends one line, whose fields the format separates with tabs. Does nothing when alone. */
void rc_record(const char *format, ...) RC_PRINTF(1);
/* Makes the lines written so far visible to other hosts, as NFS needs. Async-signal-safe. */
void rc_record_flush(void);

/* The program's arguments, for cases that hand them to MPI_Init. */
void rc_record_arguments(int argc, char **argv);
extern int rc_argc;
extern char **rc_argv;
extern const char *rc_input_path; /* the value of --input, or NULL */

/* Prints one line of TAP, unless the harness is listening. */
void rc_tap(const char *format, ...) RC_PRINTF(1);

/* For bad usage, and for the suite's own mistakes and needs, such as a thread that cannot start. */
_Noreturn void rc_die(const char *format, ...) RC_PRINTF(1);

#endif
