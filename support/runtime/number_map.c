#include "support/runtime/number_map.h"

#include "support/runtime/record.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FIRST_CAPACITY = 256 };

static size_t home_of(const struct rc_number_map *map, uint64_t key)
{
    return (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32) & (map->capacity - 1);
}

/* The key's slot, or the empty one where it would go. */
static size_t find(const struct rc_number_map *map, uint64_t key)
{
    size_t index = home_of(map, key);

    while (map->slots[index].key && map->slots[index].key != key)
        index = (index + 1) & (map->capacity - 1);
    return index;
}

/* UCX and Open MPI hook the C library's mmap and munmap, and their hooks call malloc and free. So
 * the memory comes straight from the kernel. */
static void grow(struct rc_number_map *map)
{
    struct rc_number_map larger = {.capacity = map->capacity ? 2 * map->capacity : FIRST_CAPACITY,
                                   .count = map->count};

    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    larger.slots = (void *)syscall(SYS_mmap, NULL, larger.capacity * sizeof *larger.slots,
                                   PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);
    if (larger.slots == MAP_FAILED)
        rc_die("no memory to keep track of %zu blocks", map->count);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].key)
            larger.slots[find(&larger, map->slots[i].key)] = map->slots[i];
    rc_number_map_clear(map);
    *map = larger;
}

uint64_t *rc_number_map_at(struct rc_number_map *map, uint64_t key)
{
    if (map->count >= map->capacity / 2)
        grow(map);
    struct rc_number_slot *slot = &map->slots[find(map, key)];
    map->count += !slot->key;
    slot->key = key;
    return &slot->value;
}

/* A search stops at an empty slot, so the keys behind the one that is removed are put in again. */
uint64_t rc_number_map_remove(struct rc_number_map *map, uint64_t key)
{
    if (map->count == 0 || !map->slots[find(map, key)].key)
        return 0;
    size_t index = find(map, key);
    const uint64_t value = map->slots[index].value;

    map->slots[index] = (struct rc_number_slot){0};
    map->count--;
    while (map->slots[index = (index + 1) & (map->capacity - 1)].key) {
        const struct rc_number_slot moved = map->slots[index];

        map->slots[index] = (struct rc_number_slot){0};
        map->slots[find(map, moved.key)] = moved;
    }
    return value;
}

void rc_number_map_clear(struct rc_number_map *map)
{
    if (map->slots)
        syscall(SYS_munmap, map->slots, map->capacity * sizeof *map->slots);
    *map = (struct rc_number_map){0};
}
