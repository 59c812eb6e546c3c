#include "harness/base/spelling.h"

#include <stdlib.h>
#include <string.h>

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* An error is a letter that is missing, extra or wrong, or two neighbours that are swapped. */
static size_t typing_errors(const char *a, const char *b)
{
    const size_t rows = strlen(a) + 1;
    const size_t width = strlen(b) + 1;
    size_t *errors = allocate(rows * width, sizeof *errors);

    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < width; j++) {
            const size_t at = i * width + j;
            if (i == 0 || j == 0) {
                errors[at] = i + j;
                continue;
            }
            errors[at] = least(least(errors[at - width], errors[at - 1]) + 1,
                               errors[at - width - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                errors[at] = least(errors[at], errors[at - 2 * width - 2] + 1);
        }
    }
    const size_t count = errors[rows * width - 1];
    free(errors);
    return count;
}

const char *nearest_word(const char *word, const struct strings *choices)
{
    enum { LONGEST_WORD = 100, SHORTEST_PART = 3 };
    const char *typed = lower_case(word);
    const size_t length = strlen(typed);
    const char *nearest = NULL;
    const char *container = NULL;
    /* Up to one error in four letters. With more, short words would resemble anything. */
    size_t fewest = (length + 1) / 4 + 1;

    if (length > LONGEST_WORD)
        return NULL;
    FOR_EACH (choice, choices) {
        const size_t errors = typing_errors(typed, *choice);
        if (errors < fewest) {
            fewest = errors;
            nearest = *choice;
        }
        if (length >= SHORTEST_PART && strstr(*choice, typed) &&
            (!container || strlen(*choice) < strlen(container)))
            container = *choice;
    }
    return or_else(nearest, container);
}

const char *did_you_mean(const char *word, const struct strings *choices)
{
    const char *nearest = nearest_word(word, choices);

    return nearest ? format(" (did you mean %s?)", nearest) : "";
}
