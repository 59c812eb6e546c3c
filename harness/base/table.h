/* A hash table from strings to numbers, which is all that the harness needs for indexes. */
#ifndef HARNESS_TABLE_H
#define HARNESS_TABLE_H

#include "harness/base/base.h"

struct table {
    struct table_slot *slots;
    size_t count;
    size_t capacity;
};

/* The value for `key`, added as 0 if it is new. The key is copied. The pointer holds until the
 * next key is added. */
size_t *table_at(struct table *table, const char *key);
/* 0 if the key is not there. */
size_t table_get(const struct table *table, const char *key);
void table_free(struct table *table);

/* Returns the one copy of a string that lasts until the command exits. NULL stays NULL. */
const char *intern(const char *text);
const char *intern_part(const char *text, size_t length);

uint64_t hash_text(uint64_t seed, const char *text);

#endif
