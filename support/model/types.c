#include "support/model/types.h"

#include "support/runtime/abi.h"
#include "support/runtime/check.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

#ifndef MPI_INTEGER1
#define MPI_INTEGER1 MPI_DATATYPE_NULL
#endif
#ifndef MPI_INTEGER2
#define MPI_INTEGER2 MPI_DATATYPE_NULL
#endif
#ifndef MPI_INTEGER4
#define MPI_INTEGER4 MPI_DATATYPE_NULL
#endif
#ifndef MPI_INTEGER8
#define MPI_INTEGER8 MPI_DATATYPE_NULL
#endif
#ifndef MPI_REAL4
#define MPI_REAL4 MPI_DATATYPE_NULL
#endif
#ifndef MPI_REAL8
#define MPI_REAL8 MPI_DATATYPE_NULL
#endif

/* clang-format off */
#define SCALAR(name, mpi, group, number, c) \
    {name, mpi, RC_GROUP_##group, sizeof(c), {{number, sizeof(c), 0}}, #mpi, #c, NULL}
#define TWIN(name, mpi, group, number, c) \
    {name, mpi, RC_GROUP_##group, 2 * sizeof(c), \
     {{number, sizeof(c), 0}, {number, sizeof(c), sizeof(c)}}, #mpi, #c, #c}
#define WITH_INT(name, mpi, number, c, pair) \
    {name, mpi, RC_GROUP_PAIR, sizeof(struct pair), \
     {{number, sizeof(c), 0}, {RC_SIGNED, sizeof(int), offsetof(struct pair, index)}}, \
     #mpi, #c, "int"}

struct float_int { float value; int index; };
struct double_int { double value; int index; };
struct long_int { long value; int index; };
struct short_int { short value; int index; };
struct long_double_int { long double value; int index; };
/* clang-format on */

const struct rc_type rc_types[] = {
    SCALAR("int32", MPI_INT32_T, C_INTEGER, RC_SIGNED, int32_t),
    SCALAR("uint8", MPI_UINT8_T, C_INTEGER, RC_UNSIGNED, uint8_t),
    SCALAR("int64", MPI_INT64_T, C_INTEGER, RC_SIGNED, int64_t),
    SCALAR("double", MPI_DOUBLE, FLOATING, RC_REAL, double),
    TWIN("double_complex", MPI_C_DOUBLE_COMPLEX, COMPLEX, RC_REAL, double),
    WITH_INT("double_int", MPI_DOUBLE_INT, RC_REAL, double, double_int),

    SCALAR("int8", MPI_INT8_T, C_INTEGER, RC_SIGNED, int8_t),
    SCALAR("int16", MPI_INT16_T, C_INTEGER, RC_SIGNED, int16_t),
    SCALAR("uint16", MPI_UINT16_T, C_INTEGER, RC_UNSIGNED, uint16_t),
    SCALAR("uint32", MPI_UINT32_T, C_INTEGER, RC_UNSIGNED, uint32_t),
    SCALAR("uint64", MPI_UINT64_T, C_INTEGER, RC_UNSIGNED, uint64_t),
    SCALAR("schar", MPI_SIGNED_CHAR, C_INTEGER, RC_SIGNED, signed char),
    SCALAR("uchar", MPI_UNSIGNED_CHAR, C_INTEGER, RC_UNSIGNED, unsigned char),
    SCALAR("short", MPI_SHORT, C_INTEGER, RC_SIGNED, short),
    SCALAR("ushort", MPI_UNSIGNED_SHORT, C_INTEGER, RC_UNSIGNED, unsigned short),
    SCALAR("int", MPI_INT, C_INTEGER, RC_SIGNED, int),
    SCALAR("uint", MPI_UNSIGNED, C_INTEGER, RC_UNSIGNED, unsigned),
    SCALAR("long", MPI_LONG, C_INTEGER, RC_SIGNED, long),
    SCALAR("ulong", MPI_UNSIGNED_LONG, C_INTEGER, RC_UNSIGNED, unsigned long),
    SCALAR("llong", MPI_LONG_LONG, C_INTEGER, RC_SIGNED, long long),
    SCALAR("ullong", MPI_UNSIGNED_LONG_LONG, C_INTEGER, RC_UNSIGNED, unsigned long long),
    SCALAR("aint", MPI_AINT, MULTI_LANGUAGE, RC_SIGNED, MPI_Aint),
    SCALAR("offset", MPI_OFFSET, MULTI_LANGUAGE, RC_SIGNED, MPI_Offset),
    SCALAR("count", MPI_COUNT, MULTI_LANGUAGE, RC_SIGNED, MPI_Count),
    SCALAR("float", MPI_FLOAT, FLOATING, RC_REAL, float),
    SCALAR("long_double", MPI_LONG_DOUBLE, FLOATING, RC_REAL, long double),
    TWIN("float_complex", MPI_C_FLOAT_COMPLEX, COMPLEX, RC_REAL, float),
    TWIN("long_double_complex", MPI_C_LONG_DOUBLE_COMPLEX, COMPLEX, RC_REAL, long double),
    SCALAR("bool", MPI_C_BOOL, LOGICAL, RC_TRUTH, bool),
    SCALAR("byte", MPI_BYTE, BYTE, RC_UNSIGNED, unsigned char),
    SCALAR("char", MPI_CHAR, TEXT, RC_UNSIGNED, char),
    SCALAR("wchar", MPI_WCHAR, TEXT, RC_UNSIGNED, wchar_t),
    WITH_INT("float_int", MPI_FLOAT_INT, RC_REAL, float, float_int),
    WITH_INT("long_int", MPI_LONG_INT, RC_SIGNED, long, long_int),
    WITH_INT("short_int", MPI_SHORT_INT, RC_SIGNED, short, short_int),
    WITH_INT("long_double_int", MPI_LONG_DOUBLE_INT, RC_REAL, long double, long_double_int),
    TWIN("2int", MPI_2INT, PAIR, RC_SIGNED, int),

    SCALAR("cxx_bool", MPI_CXX_BOOL, LOGICAL, RC_TRUTH, bool),
    TWIN("cxx_float_complex", MPI_CXX_FLOAT_COMPLEX, COMPLEX, RC_REAL, float),
    TWIN("cxx_double_complex", MPI_CXX_DOUBLE_COMPLEX, COMPLEX, RC_REAL, double),
    TWIN("cxx_long_double_complex", MPI_CXX_LONG_DOUBLE_COMPLEX, COMPLEX, RC_REAL, long double),

    SCALAR("f_integer", MPI_INTEGER, FORTRAN_INTEGER, RC_SIGNED, MPI_Fint),
    SCALAR("f_integer1", MPI_INTEGER1, FORTRAN_INTEGER, RC_SIGNED, int8_t),
    SCALAR("f_integer2", MPI_INTEGER2, FORTRAN_INTEGER, RC_SIGNED, int16_t),
    SCALAR("f_integer4", MPI_INTEGER4, FORTRAN_INTEGER, RC_SIGNED, int32_t),
    SCALAR("f_integer8", MPI_INTEGER8, FORTRAN_INTEGER, RC_SIGNED, int64_t),
    SCALAR("f_real", MPI_REAL, FLOATING, RC_REAL, float),
    SCALAR("f_real4", MPI_REAL4, FLOATING, RC_REAL, float),
    SCALAR("f_real8", MPI_REAL8, FLOATING, RC_REAL, double),
    SCALAR("f_double_precision", MPI_DOUBLE_PRECISION, FLOATING, RC_REAL, double),
    TWIN("f_complex", MPI_COMPLEX, COMPLEX, RC_REAL, float),
    TWIN("f_double_complex", MPI_DOUBLE_COMPLEX, COMPLEX, RC_REAL, double),
    SCALAR("f_logical", MPI_LOGICAL, LOGICAL, RC_TRUTH, MPI_Fint),
    TWIN("f_2integer", MPI_2INTEGER, PAIR, RC_SIGNED, MPI_Fint),
    TWIN("f_2real", MPI_2REAL, PAIR, RC_REAL, float),
    TWIN("f_2double_precision", MPI_2DOUBLE_PRECISION, PAIR, RC_REAL, double),
};

static bool has_its_size(const struct rc_type *type)
{
    int size = 0;

    return type->mpi != MPI_DATATYPE_NULL && MPI_Type_size(type->mpi, &size) == MPI_SUCCESS &&
           (size_t)size == type->extent;
}

/* A library that was built without Fortran may still give MPI_2REAL a size, though no operator
 * works on it. So a pair counts as available only if the type that it is made of does. */
bool rc_type_is_available(const struct rc_type *type)
{
    const bool optional = !strncmp(type->name, "f_", 2) || !strncmp(type->name, "cxx_", 4);
    char element[32];

    if (!optional)
        return true;
    if (type->group != RC_GROUP_PAIR)
        return has_its_size(type);
    snprintf(element, sizeof element, "f_%s", type->name + strlen("f_2"));
    return has_its_size(type) && has_its_size(rc_type_named(element));
}

uint64_t rc_field_extend(struct rc_field field, uint64_t bits)
{
    const uint64_t top = UINT64_C(1) << (CHAR_BIT * field.width - 1);
    const uint64_t mask = top | (top - 1);

    if (field.number == RC_TRUTH)
        return (bits & mask) != 0;
    return field.number == RC_SIGNED && (bits & top) ? bits | ~mask : bits & mask;
}

union raw {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f;
    double d;
    long double ld;
};

static struct rc_scalar load_field(struct rc_field field, const unsigned char *element)
{
    struct rc_scalar scalar = {0};
    union raw raw = {0};

    memcpy(&raw, element + field.offset, field.width);
    if (field.number == RC_REAL)
        scalar.real = field.width == sizeof raw.f   ? raw.f
                      : field.width == sizeof raw.d ? raw.d
                                                    : raw.ld;
    else
        scalar.bits = rc_field_extend(field, field.width == 1   ? raw.u8
                                             : field.width == 2 ? raw.u16
                                             : field.width == 4 ? raw.u32
                                                                : raw.u64);
    return scalar;
}

static void store_field(struct rc_field field, unsigned char *element, struct rc_scalar scalar)
{
    union raw raw;

    memset(&raw, 0, sizeof raw);
    if (field.number == RC_REAL && field.width == sizeof raw.f)
        raw.f = (float)scalar.real;
    else if (field.number == RC_REAL && field.width == sizeof raw.d)
        raw.d = (double)scalar.real;
    else if (field.number == RC_REAL)
        raw.ld = scalar.real;
    else if (field.width == 1)
        raw.u8 = (uint8_t)scalar.bits;
    else if (field.width == 2)
        raw.u16 = (uint16_t)scalar.bits;
    else if (field.width == 4)
        raw.u32 = (uint32_t)scalar.bits;
    else
        raw.u64 = scalar.bits;
    memcpy(element + field.offset, &raw, field.width);
}

static size_t field_count(const struct rc_type *type)
{
    return type->fields[1].number == RC_ABSENT ? 1 : 2;
}

struct rc_value rc_value_load(const struct rc_type *type, const void *element)
{
    struct rc_value value = {0};
    for (size_t i = 0; i < field_count(type); i++)
        value.fields[i] = load_field(type->fields[i], element);
    return value;
}

void rc_value_store(const struct rc_type *type, void *element, const struct rc_value *value)
{
    for (size_t i = 0; i < field_count(type); i++)
        store_field(type->fields[i], element, value->fields[i]);
}

bool rc_elements_equal(const struct rc_type *type, const void *a, const void *b)
{
    const struct rc_value x = rc_value_load(type, a);
    const struct rc_value y = rc_value_load(type, b);

    for (size_t i = 0; i < field_count(type); i++)
        if (x.fields[i].bits != y.fields[i].bits || x.fields[i].real != y.fields[i].real)
            return false;
    return true;
}

static void format_field(char *text, size_t size, struct rc_field field, struct rc_scalar scalar)
{
    field.number = field.number == RC_SIGNED ? RC_UNSIGNED : field.number;
    if (field.number == RC_REAL)
        snprintf(text, size, "%.20Lg", scalar.real);
    else
        snprintf(text, size, "0x%" PRIx64, rc_field_extend(field, scalar.bits));
}

struct rc_text rc_element_text(const struct rc_type *type, const void *element)
{
    const struct rc_value value = rc_value_load(type, element);
    struct rc_text result;
    char parts[2][40];

    for (size_t i = 0; i < field_count(type); i++)
        format_field(parts[i], sizeof parts[i], type->fields[i], value.fields[i]);
    if (field_count(type) == 1)
        snprintf(result.text, sizeof result.text, "%s", parts[0]);
    else
        snprintf(result.text, sizeof result.text, "(%s, %s)", parts[0], parts[1]);
    return result;
}

const struct rc_type *rc_type_named(const char *name)
{
    for (size_t i = 0; i < RC_TYPE_COUNT; i++)
        if (strcmp(rc_types[i].name, name) == 0)
            return &rc_types[i];
    rc_die("no type is named %s", name);
}

bool rc_type_is_padded(const struct rc_type *type)
{
    return type->group == RC_GROUP_PAIR &&
           (size_t)type->fields[0].width + type->fields[1].width < type->extent;
}
