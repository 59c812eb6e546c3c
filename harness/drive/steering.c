#include "harness/drive/steering.h"

#include "harness/base/files.h"
#include "harness/base/home.h"
#include "harness/base/process.h"

#include <stdarg.h>
#include <stdlib.h>

const char *steering_for(const struct judge *judge)
{
    struct text text = {0};

    FOR_EACH (ruling, &judge->rulings) {
        const struct entry *entry = ruling->entry;
        struct strings flavours = {0};

        /* A leak changes no value, and is better tested than avoided. */
        if (entry->kind != ENTRY_CASE || !ruling->this_version ||
            contains(&entry->outcomes, "leak"))
            continue;
        for (size_t i = 0; i < FLAVOUR_COUNT; i++)
            if (ruling->flavours[i])
                PUSH(&flavours, flavour_names[i]);
        if (flavours.count > 0)
            text_add(&text, "avoid %s %s%s%s\n", join(&flavours, ","), join(&entry->cases, " "),
                     entry->excepted.count ? " except " : "", join(&entry->excepted, " "));
        free(flavours.items);
    }
    return text_finish(&text);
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
    const char *output = NULL;
    va_list arguments;

    PUSH(&words, home_program("support/fuzz_tool"));
    va_start(arguments, command);
    for (const char *word = command; word; word = va_arg(arguments, const char *))
        PUSH(&words, word);
    va_end(arguments);
    if (!process_capture(&words, NULL, &output) && !interrupted())
        die(STATUS_UNTRUSTED, "%s %s failed: %.500s", words.items[0], command, printable(output));
    free(words.items);
    return output;
}
