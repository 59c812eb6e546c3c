#include "harness/base/table.h"

#include <stdlib.h>
#include <string.h>

struct table_slot {
    char *key;
    size_t value;
    uint64_t hash; /* compared first, since reading a key often misses the cache */
};

/* FNV-1a. Transport names depend on it, so it must not change. */
uint64_t hash_text(uint64_t seed, const char *text)
{
    uint64_t hash = seed ^ 0xcbf29ce484222325U;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
    return hash;
}

static struct table_slot *find_slot(const struct table *table, const char *key, uint64_t hash)
{
    size_t i = (size_t)(hash ^ hash >> 32) & (table->capacity - 1);

    while (table->slots[i].key &&
           (table->slots[i].hash != hash || strcmp(table->slots[i].key, key) != 0))
        i = (i + 1) & (table->capacity - 1);
    return &table->slots[i];
}

static void enlarge(struct table *table)
{
    const struct table old = *table;

    table->capacity = old.capacity ? 2 * old.capacity : 16;
    table->slots = allocate(table->capacity, sizeof *table->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *find_slot(table, old.slots[i].key, old.slots[i].hash) = old.slots[i];
    free(old.slots);
}

static struct table_slot *find_or_add_slot(struct table *table, const char *key)
{
    const uint64_t hash = hash_text(0, key);

    if (3 * table->count >= 2 * table->capacity)
        enlarge(table);
    struct table_slot *slot = find_slot(table, key, hash);
    if (!slot->key) {
        const size_t size = strlen(key) + 1;
        slot->key = memcpy(allocate(size, 1), key, size);
        slot->hash = hash;
        table->count++;
    }
    return slot;
}

size_t *table_at(struct table *table, const char *key)
{
    return &find_or_add_slot(table, key)->value;
}

size_t table_get(const struct table *table, const char *key)
{
    return table->capacity ? find_slot(table, key, hash_text(0, key))->value : 0;
}

void table_free(struct table *table)
{
    for (size_t i = 0; i < table->capacity; i++)
        free(table->slots[i].key);
    free(table->slots);
    *table = (struct table){0};
}

const char *intern(const char *text)
{
    static struct table strings;
    return text ? find_or_add_slot(&strings, text)->key : NULL;
}

const char *intern_part(const char *text, size_t length)
{
    char *copy = memcpy(allocate(length + 1, 1), text, length);
    const char *interned = intern(copy);

    free(copy);
    return interned;
}
