#include "harness/base/blocks.h"

#include "common/pattern.h"
#include "harness/base/files.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static const char *trimmed(const char *start, size_t length)
{
    static const char no_break_space[] = "\xc2\xa0"; /* from text copied out of web pages */
    struct text line = {0};

    for (size_t i = 0; i < length; i++) {
        const bool wide = i + 1 < length && memcmp(start + i, no_break_space, 2) == 0;
        const bool blank = wide || start[i] == ' ' || start[i] == '\t';
        if (!blank || line.count > 0)
            text_add_bytes(&line, blank ? " " : start + i, 1);
        i += wide;
    }
    while (line.count > 0 && *LAST(&line) == ' ')
        line.items[--line.count] = '\0';
    return text_finish(&line);
}

struct strings input_lines(const char *file, const char *text, size_t length)
{
    const char *end = text + length;
    struct strings lines = {0};

    if (starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff"))
        die(STATUS_USAGE, "%s:1: the file is UTF-16; save it as UTF-8", file);
    if (starts_with(text, "\xef\xbb\xbf"))
        text += 3;
    while (text < end) {
        const size_t span = strcspn(text, "\r\n");
        if (text + span < end && !text[span])
            die(STATUS_USAGE, "%s:%zu: a NUL byte; this is not a text file", file, lines.count + 1);
        if (span > MAX_LINE_BYTES)
            die(STATUS_USAGE, "%s:%zu: the line is longer than %d bytes", file, lines.count + 1,
                MAX_LINE_BYTES);
        PUSH(&lines, trimmed(text, span));
        text += span + (starts_with(text + span, "\r\n") ? 2 : 1);
    }
    return lines;
}

static bool lists(const char *words, const char *word)
{
    const size_t length = strlen(word);

    for (const char *found = words; length && (found = strstr(found, word)); found += length)
        if ((found == words || found[-1] == ' ') && (!found[length] || found[length] == ' '))
            return true;
    return false;
}

static const struct block_kind *find_kind(const struct block_kind *kinds, const char *name)
{
    for (; kinds->name; kinds++)
        if (equal(kinds->name, name))
            return kinds;
    return NULL;
}

static void add_field(struct block *block, const struct block_kind *kind, struct field field)
{
    const bool single = lists(kind->single_keys, field.key);

    if (!single && !lists(kind->list_keys, field.key))
        die(STATUS_USAGE, "%s:%u: \"%.40s\" is not a key of a %s block; the keys are: %s %s",
            block->file, field.line, printable(field.key), kind->name, kind->single_keys,
            kind->list_keys);
    if (!*field.value)
        die(STATUS_USAGE, "%s:%u: %s needs a value", block->file, field.line, field.key);
    if (single && block_value(block, field.key))
        die(STATUS_USAGE, "%s:%u: %s is given twice in the block of line %u", block->file,
            field.line, field.key, block->head.line);
    PUSH(&block->fields, field);
}

static _Noreturn void reject_stray_line(const char *file, struct field field,
                                        const struct block_kind *kinds)
{
    struct strings names = {0};

    for (; kinds->name; kinds++)
        PUSH(&names, kinds->name);
    die(STATUS_USAGE, "%s:%u: \"%.40s\" does not start a block; one starts with: %s", file,
        field.line, printable(field.key), join(&names, ", "));
}

/* A # after a blank starts a comment, unless the key takes prose or a regular expression. */
static struct field field_of(const char *line, unsigned number, const struct block_kind *kind)
{
    const size_t span = strcspn(line, " ");
    const char *key = lower_case(intern_part(line, span));
    const char *comment = kind && lists(kind->verbatim_keys, key) ? NULL : strstr(line, " #");
    const char *end = comment ? comment : strchr(line, '\0');

    return (struct field){key, trimmed(line + span, (size_t)(end - line) - span), number};
}

void blocks_parse(struct blocks *blocks, const char *file, const char *text, size_t length,
                  const struct block_kind *kinds)
{
    struct strings lines = input_lines(file, text, length);
    const struct block_kind *current = NULL;

    FOR_EACH (line, &lines) {
        if (!**line || **line == '#')
            continue;
        const struct field field = field_of(*line, (unsigned)(line - lines.items) + 1, current);
        const struct block_kind *kind = find_kind(kinds, field.key);
        if (kind) {
            current = kind;
            PUSH(blocks, (struct block){.file = file, .head = field});
        } else if (current) {
            add_field(LAST(blocks), current, field);
        } else {
            reject_stray_line(file, field, kinds);
        }
    }
    free(lines.items);
}

void blocks_free(struct blocks *blocks)
{
    FOR_EACH (block, blocks)
        free(block->fields.items);
    free(blocks->items);
}

void blocks_read(struct blocks *blocks, const char *path, const struct block_kind *kinds)
{
    struct text contents = {0};

    read_input_file(path, &contents);
    blocks_parse(blocks, intern(path), text_view(&contents), contents.count, kinds);
    text_clear(&contents);
}

static const struct field *find_field(const struct block *block, const char *key)
{
    FOR_EACH (field, &block->fields)
        if (equal(field->key, key))
            return field;
    return NULL;
}

void block_reject(const struct block *block, const char *key, const char *format, ...)
{
    const struct field *field = find_field(block, key);
    char cause[512];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    die(STATUS_USAGE, "%s:%u: %s", block->file, field ? field->line : block->head.line,
        printable(cause));
}

const char *block_value(const struct block *block, const char *key)
{
    const struct field *field = find_field(block, key);
    return field ? field->value : NULL;
}

struct strings block_values(const struct block *block, const char *key)
{
    struct strings values = {0};

    FOR_EACH (field, &block->fields)
        if (equal(field->key, key))
            PUSH(&values, field->value);
    return values;
}

struct strings block_words(const struct block *block, const char *key)
{
    struct strings words = {0};

    FOR_EACH (field, &block->fields) {
        if (!equal(field->key, key))
            continue;
        struct strings more = split(field->value, " ");
        add_all(&words, &more);
        free(more.items);
    }
    return words;
}

struct strings block_patterns(const struct block *block, const char *key)
{
    const struct strings patterns = block_words(block, key);

    FOR_EACH (pattern, &patterns)
        if (rc_pattern_problem(*pattern))
            block_reject(block, key, "%s: %s", *pattern, rc_pattern_problem(*pattern));
    return patterns;
}

bool block_flag(const struct block *block, const char *key)
{
    const char *value = lower_case(or_else(block_value(block, key), "no"));

    if (!equal(value, "yes") && !equal(value, "no"))
        block_reject(block, key, "%s is yes or no, not \"%s\"", key, value);
    return equal(value, "yes");
}

uint64_t block_number(const struct block *block, const char *key, uint64_t fallback)
{
    const char *value = block_value(block, key);
    uint64_t number = fallback;

    if (value && !parse_number(value, &number))
        block_reject(block, key, "%s needs a whole number, not \"%s\"", key, value);
    return number;
}
