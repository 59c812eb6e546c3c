/* The part of text.h about shell words. No command ever goes through a shell; these functions only
 * read a user's --mpiexec and write commands for people to paste. */
#include "harness/base/text.h"

#include <stdlib.h>
#include <string.h>

bool shell_split(const char *command, struct strings *words)
{
    while (*(command += strspn(command, " \t\n"))) {
        struct text word = {0};
        char quote = 0;
        for (; *command && (quote || !strchr(" \t\n", *command)); command++) {
            const bool escapes = *command == '\\' && command[1] &&
                                 (!quote || (quote == '"' && strchr("\"\\$`", command[1])));
            if (escapes)
                text_add_bytes(&word, ++command, 1);
            else if (*command == quote)
                quote = 0;
            else if (!quote && (*command == '\'' || *command == '"'))
                quote = *command;
            else
                text_add_bytes(&word, command, 1);
        }
        PUSH(words, text_finish(&word));
        if (quote)
            return false;
    }
    return true;
}

const char *shell_quote(const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
    struct text quoted = {0};

    if (*word && !word[strspn(word, plain)])
        return intern(word);
    text_add(&quoted, "'");
    for (; *word; word++)
        text_add_bytes(&quoted, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    text_add(&quoted, "'");
    return text_finish(&quoted);
}

const char *shell_join(const struct strings *words)
{
    struct strings quoted = {0};

    FOR_EACH (word, words)
        PUSH(&quoted, shell_quote(*word));
    const char *command = join(&quoted, " ");
    free(quoted.items);
    return command;
}
