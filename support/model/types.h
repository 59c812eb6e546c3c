/* The predefined datatypes, each with a plain C description of its bytes. */
#ifndef RC_TYPES_H
#define RC_TYPES_H

#include "support/runtime/case.h"

/* The groups by which the standard says which operator takes which type. */
enum rc_group {
    RC_GROUP_C_INTEGER = 1 << 0,
    RC_GROUP_FORTRAN_INTEGER = 1 << 1,
    RC_GROUP_MULTI_LANGUAGE = 1 << 2,
    RC_GROUP_FLOATING = 1 << 3,
    RC_GROUP_LOGICAL = 1 << 4,
    RC_GROUP_COMPLEX = 1 << 5,
    RC_GROUP_BYTE = 1 << 6,
    RC_GROUP_PAIR = 1 << 7,
    RC_GROUP_TEXT = 1 << 8,
};

enum rc_number { RC_ABSENT, RC_SIGNED, RC_UNSIGNED, RC_REAL, RC_TRUTH };

struct rc_field {
    enum rc_number number;
    uint8_t width;
    uint8_t offset;
};

struct rc_type {
    const char *name;
    MPI_Datatype mpi;
    enum rc_group group;
    size_t extent;
    struct rc_field fields[2]; /* the second is an imaginary part, or the index of a pair */
    /* As a program would write them. */
    const char *mpi_source;
    const char *first_source;
    const char *second_source;
};

/* The first rows stand for the others where the type is not the subject: they differ in width,
 * alignment and padding. */
enum {
    RC_INT32,
    RC_UINT8,
    RC_INT64,
    RC_DOUBLE,
    RC_DOUBLE_COMPLEX,
    RC_DOUBLE_INT,
    RC_SAMPLE_TYPE_COUNT,
    RC_TYPE_COUNT = 56
};
extern const struct rc_type rc_types[RC_TYPE_COUNT];

#define RC_TYPES RC_AXIS("type", type, rc_types)
#define RC_SAMPLE_TYPES RC_AXIS_SLICE("type", type, rc_types, RC_SAMPLE_TYPE_COUNT)

const struct rc_type *rc_type_named(const char *name);

/* Fortran and C++ types are optional, and Fortran's sizes are the compiler's choice. */
bool rc_type_is_available(const struct rc_type *type);

/* One field of an element. Integers are extended to 64 bits by their signedness. */
struct rc_scalar {
    uint64_t bits;
    long double real;
};

struct rc_value {
    struct rc_scalar fields[2];
};

struct rc_value rc_value_load(const struct rc_type *type, const void *element);
void rc_value_store(const struct rc_type *type, void *element, const struct rc_value *value);
uint64_t rc_field_extend(struct rc_field field, uint64_t bits);

/* Whether it is a pair whose members do not fill its extent. */
bool rc_type_is_padded(const struct rc_type *type);

/* Compares by value, so that padding and the sign of zero do not count. */
bool rc_elements_equal(const struct rc_type *type, const void *a, const void *b);

struct rc_text {
    char text[96];
};
struct rc_text rc_element_text(const struct rc_type *type, const void *element);

#endif
