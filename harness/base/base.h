/* Exit statuses, fatal errors, allocation and growable arrays.
 *
 * Whoever makes an array frees it. Interned strings last until the command exits, so what differs
 * with every launch or case, and is not stored, is built in a `struct text` instead. */
#ifndef HARNESS_BASE_H
#define HARNESS_BASE_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum status {
    STATUS_OK = 0,
    STATUS_NEW_FAILURE = 1,
    STATUS_USAGE = 2,
    STATUS_ABSENT = 77,
    STATUS_UNTRUSTED = 99,
    STATUS_UNTESTABLE = 125,
};

/* git bisect takes a status of 77 or 99 for a bad commit, and 125 for one that cannot be tested.
 * After statuses_are_for_bisecting, outward_status and die turn "absent" and "untrusted" into
 * 125. */
void statuses_are_for_bisecting(void);
enum status outward_status(enum status status);

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

_Noreturn void die(enum status status, const char *format, ...) PRINTF_LIKE(2);

/* For what the user should know, though the command goes on. */
void notify(const char *format, ...) PRINTF_LIKE(1);

/* Returns zeroed memory. Both end the command if there is none. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *grow(void *items, size_t *capacity, size_t needed, size_t size)
    __attribute__((returns_nonnull));

#define VECTOR_OF(type) \
    type *items;        \
    size_t count;       \
    size_t capacity

#define PUSH(vector, ...)                                                                 \
    do {                                                                                  \
        const __typeof__((vector)->items[0]) pushed = (__VA_ARGS__);                      \
        (vector)->items = grow((vector)->items, &(vector)->capacity, (vector)->count + 1, \
                               sizeof(__typeof__((vector)->items[0])));                   \
        (vector)->items[(vector)->count++] = pushed;                                      \
    } while (0)

/* `item` points to each element in turn. */
#define FOR_EACH(item, vector)                                     \
    for (__typeof__((vector)->items[0]) *(item) = (vector)->items; \
         (item) && (item) < (vector)->items + (vector)->count; (item)++)

/* A table gives 0 for a key that it lacks, so it stores an item's position in a vector, which is
 * the index plus 1. This is the item at such a position. */
#define AT_POSITION(vector, position) \
    (assert((vector)->items && (position) <= (vector)->count), &(vector)->items[(position)-1])

#define LAST(vector) (&(vector)->items[(vector)->count - 1])

#define SORT(vector, compare) \
    sort_items((vector)->items, (vector)->count, sizeof(__typeof__((vector)->items[0])), compare)
void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/* Seconds on a clock that never jumps. */
double now(void);

#endif
