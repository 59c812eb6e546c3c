/* A hash table from a few bytes to a record that stays where it is. */
#ifndef LAYER_MAP_H
#define LAYER_MAP_H

#include <stddef.h>
#include <stdint.h>

struct map {
    size_t key_size; /* a multiple of 8; keys are compared as bytes, so they have no padding */
    size_t value_size;
    struct map_node **buckets;
    size_t bucket_count;
    size_t count;
};

#define MAP_OF(key, value)                                   \
    {                                                        \
        .key_size = sizeof(key), .value_size = sizeof(value) \
    }

/* MPI's handles are numbers in one library and pointers in another. */
#define HANDLE_KEY(handle) ((uint64_t)(uintptr_t)(handle))

/* NULL if the key is not there. */
void *map_find(const struct map *map, const void *key);
/* Adds a zeroed record if the key is new. */
void *map_at(struct map *map, const void *key);
void map_remove(struct map *map, const void *key);

uint64_t hash_words(const void *words, size_t size);
uint64_t hash_text(const char *text);

/* Zeroed. Ends the process if there is no memory. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));

#endif
