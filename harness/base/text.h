/* Strings and lists of them. Every string returned here is interned, and so is never freed. */
#ifndef HARNESS_TEXT_H
#define HARNESS_TEXT_H

#include "harness/base/table.h"

struct strings {
    VECTOR_OF(const char *);
};

/* A string under construction. `items` is NUL-terminated once anything has been added. */
struct text {
    VECTOR_OF(char);
};

void text_add(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_add_bytes(struct text *text, const char *bytes, size_t count);
const char *text_view(const struct text *text);
void text_clear(struct text *text);

/* Replaces the text, and returns it. For keys and other strings that need not last. */
const char *text_set(struct text *text, const char *format, ...) PRINTF_LIKE(2);
/* Returns the interned string, and frees the builder. */
const char *text_finish(struct text *text);

const char *format(const char *format, ...) PRINTF_LIKE(1);

/* NULL equals only NULL. */
bool equal(const char *a, const char *b);
bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
/* Returns `fallback` if the text is NULL or empty. */
const char *or_else(const char *text, const char *fallback);
const char *lower_case(const char *text);
const char *plural(uint64_t count);
/* "1,736" */
const char *with_commas(uint64_t number);
/* Takes digits only, with or without commas. */
bool parse_number(const char *text, uint64_t *number);

/* Splits at any of the separators, and drops empty pieces. */
struct strings split(const char *text, const char *separators);
const char *join(const struct strings *strings, const char *separator);
bool contains(const struct strings *strings, const char *text);
void add_all(struct strings *strings, const struct strings *more);
void add_once(struct strings *strings, const char *text);
int compare_strings(const void *a, const void *b);
/* The index of a name, or -1. */
int name_index(const char *const *names, size_t count, const char *name);

/* Whether one of the case-style patterns matches. */
bool any_matches(const struct strings *patterns, const char *text);

/* Valid UTF-8 with no control character but newline and tab; other bytes become \xNN. */
const char *printable(const char *text);
bool is_printable(const char *text);

/* Words as sh would split them, with quotes and backslashes but no expansion. */
bool shell_split(const char *command, struct strings *words);
const char *shell_quote(const char *word);
const char *shell_join(const struct strings *words);

/* A POSIX extended expression, matched line by line. Each match adds its first group, or itself. */
const char *regex_problem(const char *expression);
struct strings regex_matches(const char *expression, const char *text);
const char *regex_first(const char *expression, const char *text);

#endif
