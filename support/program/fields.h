/* The members of a program, for code that treats them all alike. */
#ifndef FZ_FIELDS_H
#define FZ_FIELDS_H

#include "support/program/program.h"

struct fz_field {
    const char *name;
    size_t offset;
    unsigned limit;   /* values are below it */
    const void *rows; /* a table whose rows start with their names; NULL for a number */
    size_t stride;
    bool is_option; /* 0 is simpler than any other value */
    bool is_text;   /* the value is the number of a text; see datatype.h */
};

struct fz_kind {
    const char *name;
    size_t count_offset;
    size_t items_offset;
    size_t size;
    struct fz_field fields[19];
};

enum { FZ_WINDOWS, FZ_EPOCHS, FZ_REGIONS, FZ_STEPS, FZ_KIND_COUNT };
extern const struct fz_kind fz_kinds[FZ_KIND_COUNT];

unsigned fz_item_count(const struct fz_program *program, const struct fz_kind *kind);

/* A member is known by its offset in the program. */
size_t fz_member(const struct fz_kind *kind, unsigned item, const struct fz_field *field);
unsigned fz_get(const struct fz_program *program, size_t member);
void fz_set(struct fz_program *program, size_t member, unsigned value);

#endif
