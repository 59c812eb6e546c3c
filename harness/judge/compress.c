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

struct merge_group {
    const char *first;
    struct strings words;
};

static const char *merged_pattern(struct merge_group *merge_group, size_t index)
{
    size_t start = 0;
    size_t length = 0;

    if (merge_group->words.count < 2 || !find_segment(merge_group->first, index, &start, &length))
        return merge_group->first;
    SORT(&merge_group->words, compare_strings);
    return format("%.*s{%s}%s", (int)start, merge_group->first, join(&merge_group->words, ","),
                  merge_group->first + start + length);
}

/* Joins the patterns that differ only in segment `index`: "a/x/c" and "a/y/c" become "a/{x,y}/c".
 * Each segment is joined once, so this one has no braces yet. */
static struct strings merge_segment(const struct strings *patterns, size_t index)
{
    struct {
        VECTOR_OF(struct merge_group);
    } groups = {0};
    struct table positions = {0};
    struct strings merged = {0};

    FOR_EACH (pattern, patterns) {
        size_t start = 0;
        size_t length = 0;
        const bool has_segment = find_segment(*pattern, index, &start, &length);
        size_t *position =
            table_at(&positions, has_segment ? format("%.*s*%s", (int)start, *pattern,
                                                      *pattern + start + length)
                                             : *pattern);
        if (!*position) {
            PUSH(&groups, (struct merge_group){.first = *pattern});
            *position = groups.count;
        }
        if (has_segment)
            add_once(&groups.items[*position - 1].words, intern_part(*pattern + start, length));
    }
    FOR_EACH (merge_group, &groups) {
        PUSH(&merged, merged_pattern(merge_group, index));
        free(merge_group->words.items);
    }
    free(groups.items);
    table_free(&positions);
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
