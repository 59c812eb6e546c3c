#include "harness/judge/writing.h"

#include "harness/model/finding.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void add_line(struct text *text, const char *key, const char *value)
{
    if (or_else(value, NULL))
        text_add(text, "    %-12s %s\n", key, value);
}

const char *as_word(const char *text)
{
    struct text word = {0};

    text_add(&word, "%s", or_else(text, ""));
    FOR_EACH (c, &word)
        if (strchr(" \t\n{}", *c))
            *c = '*';
    return text_finish(&word);
}

const char *one_line(const char *text)
{
    struct strings words = split(printable(text), " \t\n");
    const char *line = join(&words, " ");

    free(words.items);
    return line;
}

void add_stack_lines(struct text *text, const struct stack *stack, const char *versions,
                     bool by_ranks)
{
    add_line(text, "versions", versions);
    add_line(text, "arch", stack->arch);
    if (by_ranks)
        add_line(text, "np", format("%" PRIu64, stack->np));
    add_line(text, "nodes", format("%" PRIu64, stack->nodes));
    if (stack_is_variant(stack))
        add_line(text, "transports", as_word(stack->transport));
}

const char *size_bound(uint64_t bytes)
{
    return format("%" PRIu64, bytes_with_margin(bytes));
}
