#include "harness/base/text.h"

#include "common/pattern.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void text_add_bytes(struct text *text, const char *bytes, size_t count)
{
    text->items = grow(text->items, &text->capacity, text->count + count + 1, 1);
    memcpy(text->items + text->count, bytes, count);
    text->count += count;
    text->items[text->count] = '\0';
}

__attribute__((format(printf, 2, 0))) static void
add_formatted(struct text *text, const char *format, va_list arguments)
{
    char *piece = NULL;
    const int length = vasprintf(&piece, format, arguments);

    if (length < 0)
        die(STATUS_UNTRUSTED, "out of memory");
    text_add_bytes(text, piece, (size_t)length);
    free(piece);
}

void text_add(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_formatted(text, format, arguments);
    va_end(arguments);
}

const char *text_set(struct text *text, const char *format, ...)
{
    va_list arguments;

    text->count = 0;
    va_start(arguments, format);
    add_formatted(text, format, arguments);
    va_end(arguments);
    return text_view(text);
}

const char *text_view(const struct text *text)
{
    return text->count ? text->items : "";
}

void text_clear(struct text *text)
{
    free(text->items);
    *text = (struct text){0};
}

const char *text_finish(struct text *text)
{
    const char *finished = intern(text_view(text));
    text_clear(text);
    return finished;
}

const char *format(const char *format, ...)
{
    struct text text = {0};
    va_list arguments;

    va_start(arguments, format);
    add_formatted(&text, format, arguments);
    va_end(arguments);
    return text_finish(&text);
}

bool equal(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *text, const char *suffix)
{
    return strlen(text) >= strlen(suffix) && equal(text + strlen(text) - strlen(suffix), suffix);
}

const char *or_else(const char *text, const char *fallback)
{
    return text && *text ? text : fallback;
}

const char *lower_case(const char *text)
{
    struct text lower = {0};

    text_add(&lower, "%s", text);
    FOR_EACH (c, &lower)
        *c = (char)tolower((unsigned char)*c);
    return text_finish(&lower);
}

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

const char *with_commas(uint64_t number)
{
    const char *digits = format("%" PRIu64, number);
    struct text text = {0};

    for (size_t left = strlen(digits); left > 0; left--)
        text_add(&text, "%c%s", *digits++, left % 3 == 1 && left > 1 ? "," : "");
    return text_finish(&text);
}

bool parse_number(const char *text, uint64_t *number)
{
    *number = 0;
    if (!isdigit((unsigned char)*text))
        return false;
    for (; *text; text++) {
        if (*text == ',' && strspn(text + 1, "0123456789") == 3)
            continue;
        if (!isdigit((unsigned char)*text) || *number > (INT64_MAX - 9) / 10)
            return false;
        *number = 10 * *number + (uint64_t)(*text - '0');
    }
    return true;
}

struct strings split(const char *text, const char *separators)
{
    struct strings pieces = {0};

    while (*(text += strspn(text, separators))) {
        const size_t length = strcspn(text, separators);
        PUSH(&pieces, intern_part(text, length));
        text += length;
    }
    return pieces;
}

const char *join(const struct strings *strings, const char *separator)
{
    struct text text = {0};

    FOR_EACH (piece, strings)
        text_add(&text, "%s%s", piece == strings->items ? "" : separator, *piece);
    return text_finish(&text);
}

bool contains(const struct strings *strings, const char *text)
{
    FOR_EACH (candidate, strings)
        if (equal(*candidate, text))
            return true;
    return false;
}

void add_all(struct strings *strings, const struct strings *more)
{
    FOR_EACH (text, more)
        PUSH(strings, *text);
}

void add_once(struct strings *strings, const char *text)
{
    if (!contains(strings, text))
        PUSH(strings, text);
}

int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

int name_index(const char *const *names, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (equal(names[i], name))
            return (int)i;
    return -1;
}

bool any_matches(const struct strings *patterns, const char *text)
{
    FOR_EACH (pattern, patterns)
        if (text && rc_pattern_matches(*pattern, text))
            return true;
    return false;
}

/* The length of the character at `p` if it may be shown and stored in XML, or 0. */
static size_t printable_length(const unsigned char *p)
{
    static const uint32_t lowest[] = {0, 0, 0xa0, 0x800, 0x10000};

    if (*p < 0x80)
        return (*p >= ' ' && *p != 0x7f) || *p == '\n' || *p == '\t';
    const size_t length = *p >= 0xf8 ? 0 : *p >= 0xf0 ? 4 : *p >= 0xe0 ? 3 : *p >= 0xc0 ? 2 : 0;
    uint32_t code = *p & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((p[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (p[i] & 0x3fU);
    }
    const bool forbidden = (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff;
    return code >= lowest[length] && code <= 0x10ffff && !forbidden ? length : 0;
}

static const char *after_printable(const char *text)
{
    for (size_t length = 1; length > 0; text += length)
        length = *text >= ' ' && *text <= '~' ? 1 : printable_length((const unsigned char *)text);
    return text;
}

bool is_printable(const char *text)
{
    return !*after_printable(text);
}

const char *printable(const char *text)
{
    struct text clean = {0};

    if (!text || is_printable(text))
        return intern(text);
    for (const char *run = text;; run = ++text) {
        text = after_printable(text);
        text_add_bytes(&clean, run, (size_t)(text - run));
        if (!*text)
            return text_finish(&clean);
        text_add(&clean, "\\x%02x", (unsigned char)*text);
    }
}
