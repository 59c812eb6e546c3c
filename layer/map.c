#include "layer/map.h"

#include "support/runtime/record.h"

#include <stdlib.h>
#include <string.h>

struct map_node {
    struct map_node *next;
    uint64_t words[]; /* the key, and then the value */
};

void *allocate(size_t count, size_t size)
{
    void *block = calloc(count, size);

    if (!block)
        rc_die("out of memory");
    return block;
}

uint64_t hash_words(const void *words, size_t size)
{
    uint64_t hash = size;

    for (size_t i = 0; i < size; i += sizeof hash) {
        uint64_t word;
        memcpy(&word, (const char *)words + i, sizeof word);
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash;
}

uint64_t hash_text(const char *text)
{
    uint64_t hash = 0;

    for (; *text; text++)
        hash = hash_words(&(uint64_t){hash + (unsigned char)*text}, sizeof hash);
    return hash;
}

/* The link that points to the key's node, or the empty one at the end of its chain. */
static struct map_node **link_to(const struct map *map, const void *key)
{
    struct map_node **link =
        &map->buckets[hash_words(key, map->key_size) & (map->bucket_count - 1)];

    while (*link && memcmp((*link)->words, key, map->key_size) != 0)
        link = &(*link)->next;
    return link;
}

static void double_buckets(struct map *map)
{
    const struct map old = *map;

    map->bucket_count = old.bucket_count ? 2 * old.bucket_count : 16;
    map->buckets = allocate(map->bucket_count, sizeof(struct map_node *));
    for (size_t i = 0; i < old.bucket_count; i++) {
        for (struct map_node *node = old.buckets[i], *next; node; node = next) {
            next = node->next;
            node->next = NULL;
            *link_to(map, node->words) = node;
        }
    }
    free(old.buckets);
}

void *map_find(const struct map *map, const void *key)
{
    struct map_node *node = map->count ? *link_to(map, key) : NULL;

    return node ? (char *)node->words + map->key_size : NULL;
}

void *map_at(struct map *map, const void *key)
{
    if (map->count == map->bucket_count)
        double_buckets(map);
    struct map_node **link = link_to(map, key);

    if (!*link) {
        *link = allocate(1, sizeof **link + map->key_size + map->value_size);
        memcpy((*link)->words, key, map->key_size);
        map->count++;
    }
    return (char *)(*link)->words + map->key_size;
}

void map_remove(struct map *map, const void *key)
{
    struct map_node **link = map->count ? link_to(map, key) : NULL;

    if (!link || !*link)
        return;
    struct map_node *node = *link;
    *link = node->next;
    free(node);
    map->count--;
}
