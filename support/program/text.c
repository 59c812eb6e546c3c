/* "ranks=2 window epoch mode=fence region rank=1 count=3 step call=get": members that are 0 are
 * left out. */
#include "support/program/fields.h"

#include <stdlib.h>
#include <string.h>

static const char *row_name(const struct fz_field *field, unsigned row)
{
    return *(const char *const *)(const void *)((const char *)field->rows + row * field->stride);
}

static int print_field(char *end, size_t room, const struct fz_field *field, unsigned value)
{
    if (value == 0)
        return 0;
    if (field->is_text)
        return snprintf(end, room, " %s=%s", field->name, fz_text_at(value));
    return field->rows ? snprintf(end, room, " %s=%s", field->name, row_name(field, value))
                       : snprintf(end, room, " %s=%u", field->name, value);
}

void fz_print(const struct fz_program *program, char text[FZ_MAX_TEXT])
{
    const char *limit = text + FZ_MAX_TEXT;
    char *end = text + snprintf(text, FZ_MAX_TEXT, "ranks=%u", program->ranks);

    for (const struct fz_kind *kind = fz_kinds; kind < fz_kinds + FZ_KIND_COUNT; kind++) {
        for (unsigned item = 0; item < fz_item_count(program, kind); item++) {
            end += snprintf(end, (size_t)(limit - end), " %s", kind->name);
            for (const struct fz_field *field = kind->fields; field->name; field++)
                end += print_field(end, (size_t)(limit - end), field,
                                   fz_get(program, fz_member(kind, item, field)));
        }
    }
}

/* Returns `limit` unless the text is a number below it. */
static unsigned number_below(const char *text, unsigned limit)
{
    char *end = NULL;
    const unsigned long number = strtoul(text, &end, 10);

    return *text && !*end && number < limit ? (unsigned)number : limit;
}

/* Sets a member of the last item of its kind. Returns what is wrong, or NULL. */
static const char *parse_field(struct fz_program *program, const struct fz_kind *kind,
                               const char *key, const char *text)
{
    const struct fz_field *field = kind->fields;

    while (field->name && strcmp(field->name, key) != 0)
        field++;
    if (!field->name)
        return "an unknown key";
    unsigned value = field->rows ? 0 : number_below(text, field->limit);
    if (field->is_text)
        value = *text ? fz_text_number(text) : field->limit;
    while (field->rows && value < field->limit && strcmp(row_name(field, value), text) != 0)
        value++;
    if (value == field->limit)
        return "an unknown value";
    fz_set(program, fz_member(kind, fz_item_count(program, kind) - 1, field), value);
    return NULL;
}

static const char *begin_item(struct fz_program *program, const struct fz_kind **kind,
                              const char *word)
{
    for (*kind = fz_kinds; *kind < fz_kinds + FZ_KIND_COUNT; ++*kind) {
        if (strcmp((*kind)->name, word) != 0)
            continue;
        if (fz_item_count(program, *kind) == FZ_MAX_ITEMS)
            return "more than 32 items of one kind";
        fz_set(program, (*kind)->count_offset, fz_item_count(program, *kind) + 1);
        return NULL;
    }
    return "a word that is not window, epoch, region or step";
}

const char *fz_parse_more(const char *text, struct fz_program *program)
{
    static const char blanks[] = " \t\r\n";
    static char word[FZ_MAX_TEXT];
    const struct fz_kind *kind = NULL;
    const char *problem = NULL;

    for (size_t length; !problem && (length = strcspn(text += strspn(text, blanks), blanks));
         text += length) {
        snprintf(word, sizeof word, "%.*s", (int)length, text);
        char *value = strchr(word, '=');
        if (value)
            *value++ = '\0';
        if (!value)
            problem = begin_item(program, &kind, word);
        else if (kind)
            problem = parse_field(program, kind, word, value);
        else if (strcmp(word, "ranks") == 0)
            program->ranks = number_below(value, FZ_MAX_RANKS + 1);
        else
            problem = "an unknown key";
    }
    return problem;
}

const char *fz_parse(const char *text, struct fz_program *program)
{
    *program = (struct fz_program){0};
    const char *problem = fz_parse_more(text, program);

    return problem ? problem : fz_broken_rule(program);
}
