/* A hash table from numbers to numbers that does not call malloc, for use inside malloc. */
#ifndef RC_NUMBER_MAP_H
#define RC_NUMBER_MAP_H

#include <stddef.h>
#include <stdint.h>

struct rc_number_slot {
    uint64_t key; /* 0 in an empty slot */
    uint64_t value;
};

struct rc_number_map {
    struct rc_number_slot *slots;
    size_t capacity;
    size_t count;
};

/* The value for a key other than 0, added as 0 if it is new. */
uint64_t *rc_number_map_at(struct rc_number_map *map, uint64_t key);

/* Returns the value that the key had, or 0. */
uint64_t rc_number_map_remove(struct rc_number_map *map, uint64_t key);

void rc_number_map_clear(struct rc_number_map *map);

#endif
