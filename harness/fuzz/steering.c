#include "harness/fuzz/steering.h"

#include "harness/base/files.h"
#include "harness/base/home.h"
#include "harness/base/process.h"
#include "harness/job/catalog.h"
#include "harness/judge/hints.h"

#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

const char *steering_for(const struct job *job)
{
    return hint_steering(&job->rules, catalog_of_level(false));
}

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
