#include "harness/store/ditto.h"

#include <stdlib.h>
#include <string.h>

/* The length of the first word, with the blank after it. */
static size_t word_span(const char *words)
{
    const size_t length = strcspn(words, " ");

    return length + (words[length] == ' ');
}

static void end_run(struct text *text, size_t *same)
{
    if (*same > 0)
        text_add(text, "^%zu ", *same);
    *same = 0;
}

const char *ditto_shorten(struct text *text, const char *words, const char *before)
{
    size_t same = 0;

    for (before = or_else(before, ""); *words;
         words += word_span(words), before += word_span(before)) {
        if (word_span(words) == word_span(before) && memcmp(words, before, word_span(words)) == 0) {
            same++;
        } else {
            end_run(text, &same);
            text_add_bytes(text, words, word_span(words));
        }
    }
    end_run(text, &same);
    return text_view(text);
}

const char *ditto_expand(struct text *text, const char *words, const char *before)
{
    for (before = or_else(before, ""); *words; words += word_span(words)) {
        if (*words != '^') {
            text_add_bytes(text, words, word_span(words));
            before += word_span(before);
            continue;
        }
        for (unsigned long same = strtoul(words + 1, NULL, 10); same > 0 && *before; same--) {
            text_add_bytes(text, before, word_span(before));
            before += word_span(before);
        }
    }
    return text_view(text);
}
