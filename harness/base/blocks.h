/* The syntax of expected files and of transport, launcher and owner definitions: a block starts
 * with a line whose first word is one of its kinds, and goes on with "key value" lines. */
#ifndef HARNESS_BLOCKS_H
#define HARNESS_BLOCKS_H

#include "harness/base/text.h"

enum { MAX_LINE_BYTES = 1 << 16 };

struct field {
    const char *key; /* in lower case */
    const char *value;
    unsigned line;
};

struct block {
    const char *file;
    struct field head;
    struct {
        VECTOR_OF(struct field);
    } fields;
};

struct blocks {
    VECTOR_OF(struct block);
};

struct block_kind {
    const char *name;
    const char *single_keys;   /* separated by spaces; may appear once */
    const char *list_keys;     /* may be repeated */
    const char *verbatim_keys; /* the keys in whose values # starts no comment */
};

/* `kinds` ends with a row of NULLs. On bad input, these end the command with file, line and
 * cause. */
void blocks_parse(struct blocks *blocks, const char *file, const char *text, size_t length,
                  const struct block_kind *kinds);
void blocks_read(struct blocks *blocks, const char *path, const struct block_kind *kinds);
void blocks_free(struct blocks *blocks);

_Noreturn void block_reject(const struct block *block, const char *key, const char *format, ...)
    PRINTF_LIKE(3);

/* The lines of a text file as people save them: with or without a byte-order mark, any line
 * ending, and blanks around. Blank lines are kept, so that indexes are line numbers less one. */
struct strings input_lines(const char *file, const char *text, size_t length);

const char *block_value(const struct block *block, const char *key);
/* The values of every line with this key: whole, and split at blanks. */
struct strings block_values(const struct block *block, const char *key);
struct strings block_words(const struct block *block, const char *key);
struct strings block_patterns(const struct block *block, const char *key);
bool block_flag(const struct block *block, const char *key);
uint64_t block_number(const struct block *block, const char *key, uint64_t fallback);

#endif
