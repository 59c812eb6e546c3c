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

/* git bisect takes any status but 0 and 125 for a bad commit. After the first call, the second
 * turns "absent" and "untrusted" into 125, as die does. */
void statuses_are_for_bisecting(void);
enum status outward_status(enum status status);

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

_Noreturn void die(enum status status, const char *format, ...) PRINTF_LIKE(2);

/* For what the user should know, though the command goes on. */
void notify(const char *format, ...) PRINTF_LIKE(1);

/* Zeroed. */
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

/* The item at a place that a table holds. Places count from 1, so that 0 can mean none. */
#define AT_PLACE(vector, place) \
    (assert((vector)->items && (place) <= (vector)->count), &(vector)->items[(place)-1])

#define LAST(vector) (&(vector)->items[(vector)->count - 1])

#define SORT(vector, compare) \
    sort_items((vector)->items, (vector)->count, sizeof(__typeof__((vector)->items[0])), compare)
void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/* Seconds on a clock that never jumps. */
double now(void);

#endif
