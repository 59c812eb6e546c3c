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

static const char *shorten(struct text *text, const char *words, const char *before)
{
    size_t same = 0;

    for (; *words; words += word_span(words), before += word_span(before)) {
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

static const char *expand(struct text *text, const char *words, const char *before)
{
    for (; *words; words += word_span(words)) {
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

static const char *traits_of(const char *kind, const json_t *record)
{
    return equal(kind, "case") ? json_string_value(json_object_get(record, "traits")) : NULL;
}

static void remember(struct ditto *ditto, const char *kind, json_t *record)
{
    json_decref(ditto->last);
    ditto->last = record;
    ditto->kind = kind;
    if (equal(kind, "case"))
        text_set(&ditto->last_traits, "%s", or_else(traits_of(kind, record), ""));
}

json_t *ditto_omit(struct ditto *ditto, const char *kind, json_t *record)
{
    json_t *last = equal(kind, ditto->kind) ? ditto->last : NULL;
    json_t *brief = json_object();
    struct text traits = {0};
    const char *key = NULL;
    json_t *value = NULL;

    json_object_foreach (record, key, value)
        if (equal(key, "id") || !json_equal(value, json_object_get(last, key)))
            json_object_set_nocheck(brief, key, value);
    json_object_foreach (last, key, value)
        if (!json_object_get(record, key))
            json_object_set_new_nocheck(brief, key, json_null());
    if (traits_of(kind, brief))
        json_object_set_new_nocheck(brief, "traits",
                                    json_string_nocheck(shorten(&traits, traits_of(kind, brief),
                                                                text_view(&ditto->last_traits))));
    text_clear(&traits);
    remember(ditto, kind, record);
    return brief;
}

json_t *ditto_restore(struct ditto *ditto, const char *kind, json_t *record)
{
    struct text traits = {0};

    if (traits_of(kind, record))
        json_object_set_new_nocheck(record, "traits",
                                    json_string_nocheck(expand(&traits, traits_of(kind, record),
                                                               text_view(&ditto->last_traits))));
    text_clear(&traits);
    if (!ditto->records_are_whole && equal(kind, ditto->kind))
        json_object_update_missing(record, ditto->last);
    remember(ditto, kind, json_incref(record));
    return record;
}

void ditto_clear(struct ditto *ditto)
{
    json_decref(ditto->last);
    text_clear(&ditto->last_traits);
    *ditto = (struct ditto){0};
}
