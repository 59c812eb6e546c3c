#include "harness/judge/compress.h"

#include <stdlib.h>
#include <string.h>

/* Finds segment `index` of an id or pattern. Returns false if it has fewer. */
static bool find_segment(const char *id, size_t index, size_t *start, size_t *length)
{
    for (*start = 0; index > 0; index--) {
        *start += strcspn(id + *start, "/");
        if (!id[(*start)++])
            return false;
    }
    *length = strcspn(id + *start, "/");
    return true;
}

struct merger {
    const char *first;
    struct strings words;
};

static const char *merged_pattern(struct merger *merger, size_t index)
{
    size_t start = 0;
    size_t length = 0;

    if (merger->words.count < 2 || !find_segment(merger->first, index, &start, &length))
        return merger->first;
    SORT(&merger->words, compare_strings);
    return format("%.*s{%s}%s", (int)start, merger->first, join(&merger->words, ","),
                  merger->first + start + length);
}

/* Joins the patterns that differ only in one segment. No segment has been joined before its turn.
 */
static struct strings merge_segment(const struct strings *patterns, size_t index)
{
    struct {
        VECTOR_OF(struct merger);
    } mergers = {0};
    struct table places = {0};
    struct strings merged = {0};

    FOR_EACH (pattern, patterns) {
        size_t start = 0;
        size_t length = 0;
        const bool has_segment = find_segment(*pattern, index, &start, &length);
        size_t *place = table_at(&places, has_segment ? format("%.*s*%s", (int)start, *pattern,
                                                               *pattern + start + length)
                                                      : *pattern);
        if (!*place) {
            PUSH(&mergers, (struct merger){.first = *pattern});
            *place = mergers.count;
        }
        if (has_segment)
            add_once(&mergers.items[*place - 1].words, intern_part(*pattern + start, length));
    }
    FOR_EACH (merger, &mergers) {
        PUSH(&merged, merged_pattern(merger, index));
        free(merger->words.items);
    }
    free(mergers.items);
    table_free(&places);
    return merged;
}

struct strings exact_patterns(const struct strings *ids)
{
    enum { MOST_SEGMENTS = 12 };
    struct strings patterns = {0};

    add_all(&patterns, ids);
    for (size_t index = MOST_SEGMENTS; index-- > 0;) {
        const struct strings merged = merge_segment(&patterns, index);
        free(patterns.items);
        patterns = merged;
    }
    SORT(&patterns, compare_strings);
    return patterns;
}
