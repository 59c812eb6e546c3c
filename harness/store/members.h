/* Turns the members of a struct into JSON and back, by a table. */
#ifndef HARNESS_MEMBERS_H
#define HARNESS_MEMBERS_H

#include "harness/base/text.h"

#include <jansson.h>

struct member {
    const char *key; /* NULL ends a table */
    enum { TEXT, NUMBER, OPTIONAL_NUMBER, FLAG, OPTIONAL_FLAG, CHOICE } type;
    size_t offset;
    const char *const *names; /* of an enum's values */
    size_t name_count;
};

/* clang-format off */
#define MEMBER(record, name, type) {#name, type, offsetof(struct record, name), NULL, 0}
#define ENUM_MEMBER(record, name, names) \
    {#name, CHOICE, offsetof(struct record, name), names, COUNT(names)}
/* clang-format on */

/* Returns the object. */
json_t *encode_members(json_t *object, const struct member *members, const void *record);

/* Leaves what the object lacks as it is. Returns what is wrong, or NULL. */
const char *decode_members(const json_t *object, const struct member *members, void *record);

#endif
