#include "harness/job/programs.h"

#include "common/trace.h"
#include "harness/base/files.h"
#include "harness/base/home.h"
#include "harness/base/process.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *input_write(struct job *job, const char *text)
{
    const char *path = path_join(job->run->directory, job_next_log(job, "input.txt"));

    /* The file takes the place of the directory that reserved its number. */
    rmdir(path);

    struct replacement input = replacement_begin(path);

    fputs(text, input.file);
    replacement_commit(&input);
    return path;
}

const char *ask_tool(const char *command, ...)
{
    struct strings words = {0};
    struct text answer = {0};
    const char *complaint = NULL;
    va_list arguments;

    PUSH(&words, home_program("support/fuzz_tool"));
    va_start(arguments, command);
    for (const char *word = command; word; word = va_arg(arguments, const char *))
        PUSH(&words, word);
    va_end(arguments);
    if (!process_answer(&words, &answer, &complaint) && !interrupted())
        die(STATUS_UNTRUSTED, "%s %s failed: %.500s", words.items[0], command,
            printable(complaint));
    free(words.items);
    return text_finish(&answer);
}

const char *input_of_programs(struct job *job, const struct strings *programs)
{
    return input_write(job, format("program %s\n", join(programs, "\nprogram ")));
}

const char *layer_path(void)
{
    const char *path = path_join(home()->root, "layer/librmacheck.so");

    return path_exists(path) ? path : NULL;
}

/* Adds to a list in a variable, as the ranks would otherwise get it. */
static void extend(struct strings *env, const char *name, const char *item, bool in_front)
{
    const char *old = or_else(setting_value(env, name), or_else(getenv(name), ""));

    setting_put(env, format("%s=%s%s%s", name, in_front ? item : old, *old ? ":" : "",
                            in_front ? old : item));
}

/* A replay goes through any other preloaded tool too, so the layer comes first, and sees the calls
 * as the program makes them. The address sanitizer would refuse to start behind it. */
void layer_preload(struct strings *env, const char *directory)
{
    const char *layer = layer_path();

    /* The loader splits LD_PRELOAD at blanks, though not its search path. */
    if (strchr(layer, ' '))
        extend(env, "LD_LIBRARY_PATH", directory_of(layer), false);
    extend(env, "LD_PRELOAD", strchr(layer, ' ') ? base_name(layer) : layer, true);
    extend(env, "ASAN_OPTIONS", "verify_asan_link_order=0", false);
    setting_put(env, format(RC_TRACE_VARIABLE "=%s", directory));
}

struct replays replays_from(const char *directory, const char *input)
{
    struct strings lines = split(ask_tool("replays", directory, input, NULL), "\n");
    struct replays replays = {0};

    FOR_EACH (line, &lines) {
        struct strings fields = split(*line, "\t");
        if (fields.count == 3) {
            const bool is_left_out = starts_with(fields.items[2], RC_LEFT_OUT);
            PUSH(&replays, (struct replay){fields.items[1], is_left_out ? NULL : fields.items[2],
                                           is_left_out ? printable(fields.items[2] + 1) : NULL,
                                           equal(fields.items[0], "sequence")});
        }
        free(fields.items);
    }
    free(lines.items);
    return replays;
}
