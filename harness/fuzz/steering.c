#include "harness/fuzz/steering.h"

#include "harness/base/files.h"
#include "harness/base/home.h"
#include "harness/base/process.h"
#include "harness/judge/hints.h"
#include "harness/suite/catalog.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

/* A program that needs more ranks than the run has can meet more bugs. */
static const char *steering_at(const struct job *job, uint64_t ranks)
{
    struct stack stack = job->stack;

    stack.np = ranks;
    struct rules rules = rules_for(job->rules.entries, &stack);
    const char *lines = hint_steering(&rules, catalog_of_level(false));

    rules.entries = (struct entries){0};
    rules_free(&rules);
    return format("from_ranks %" PRIu64 "\n%s", ranks, lines);
}

const char *steering_for(const struct job *job)
{
    const char *lines = hint_steering(&job->rules, catalog_of_level(false));

    FOR_EACH (each, job->plan)
        if (each->ranks > job->stack.np && equal(test_of(each->id), "c_fuzz"))
            return format("%s%s", lines, steering_at(job, each->ranks));
    return lines;
}

const char *input_write(struct job *job, const char *text)
{
    const char *path = path_join(job->run->directory, job_next_log(job, "input.txt"));

    make_directories(directory_of(path));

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
