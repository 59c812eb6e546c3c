#include "harness/launch/sanitizer.h"

#include "harness/base/files.h"

#include <stdlib.h>
#include <string.h>

/* Of two values for one option, the later counts. So the user's other options stay in force. */
static const char *extended(const struct launch *launch, const char *name, const char *options)
{
    const char *own =
        launch->transport ? setting_value(&launch->transport->settings.env, name) : NULL;

    return format("%s=%s:%s", name, or_else(own, or_else(getenv(name), "")), options);
}

void sanitizer_skip_leak_checks(void)
{
    setenv("LSAN_OPTIONS", format("%s:detect_leaks=0", or_else(getenv("LSAN_OPTIONS"), "")), 1);
}

/* The fast unwinder stops at the first function without a frame pointer, long before the frames
 * that name the case. A leak check that finds nothing prints nothing, so log_threads gives the only
 * sign that it took place. The harness judges the leaks, so they must not change the status. */
static const char leak_options[] =
    "detect_leaks=1:leak_check_at_exit=1:fast_unwind_on_malloc=0:malloc_context_size=64:"
    "log_threads=1:max_leaks=0";

/* By default a frame has its source file or its object, and owners are known by either. An error
 * that the process cannot survive ends in SIGABRT, so that the rank tells in which call it was. */
static const char report_options[] =
    "stack_trace_format='    #%n %p %F %L %M':symbolize=1:print_summary=1:log_exe_name=0:"
    "exitcode=0:abort_on_error=1";

static const char *log_option(const struct launch *launch)
{
    const char *quote = strchr(launch->directory, '\'') ? "\"" : "'";

    return format("log_path=%s%s/sanitizer%s", quote, launch->directory, quote);
}

/* AddressSanitizer reads LSAN_OPTIONS too, after its own. It goes on after an error where it can,
 * as Valgrind does. */
struct strings sanitizer_variables(const struct launch *launch)
{
    const struct site *site = launch->site;
    const bool checks_leaks = launch->valgrind || (launch->is_users && site->checks_leaks);
    struct strings variables = {0};

    if (!site->library.sanitizer && (!launch->is_users || launch->valgrind))
        return variables;
    PUSH(&variables, extended(launch, "ASAN_OPTIONS",
                              format("halt_on_error=%d:atexit=%d", launch->stops_at_first_error,
                                     launch->is_users)));
    PUSH(&variables,
         extended(launch, "LSAN_OPTIONS",
                  format("%s:%s:%s", checks_leaks ? leak_options : "detect_leaks=0", report_options,
                         launch->probing ? "log_path=stderr" : log_option(launch))));
    return variables;
}

void sanitizer_add_host_to_logs(struct strings *words)
{
    PUSH(words, "sh");
    PUSH(words, "-c");
    PUSH(words, "LSAN_OPTIONS=$LSAN_OPTIONS:log_suffix=.$(uname -n) exec \"$@\"");
    PUSH(words, "sh");
}

/* The first group of the first line that matches, in any of the launch's logs. `word` is a part of
 * each such line, by which the others are passed over quickly. */
static const char *first_in_logs(const struct launch *launch, const char *word,
                                 const char *expression)
{
    struct strings paths = list_directory(launch->directory, "");
    const char *found = NULL;

    FOR_EACH (path, &paths) {
        FILE *log = is_sanitizer_log(*path) ? fopen(*path, "re") : NULL;
        for (char line[512]; log && !found && fgets(line, sizeof line, log);)
            found = strstr(line, word) ? regex_first(expression, line) : NULL;
        if (log)
            fclose(log);
    }
    free(paths.items);
    return found;
}

/* With atexit=1, AddressSanitizer names itself in a clean run too. */
const char *sanitizer_that_ran(const struct launch *launch)
{
    return or_else(first_in_logs(launch, "AddressSanitizer", "AddressSanitizer"),
                   first_in_logs(launch, "==", "^==[0-9]+==") ? "LeakSanitizer" : NULL);
}

const char *sanitizer_fatal_error(const struct launch *launch)
{
    return first_in_logs(launch, "==ABORTING", "ABORTING")
               ? printable(first_in_logs(launch, "SUMMARY: ", "^SUMMARY: (.*)"))
               : NULL;
}
