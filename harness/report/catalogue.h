/* Known bugs as their entries describe them, for "rmacheck bugs". */
#ifndef HARNESS_CATALOGUE_H
#define HARNESS_CATALOGUE_H

#include "harness/judge/expected.h"

#include <stdio.h>

struct listed_bug {
    /* Its first entry, or the first for wrong data, with the triggers and releases of them all. */
    struct entry entry;
    unsigned symptoms;         /* a set of outcomes */
    struct strings carriers;   /* as its entries name them */
    struct strings transports; /* of this stack, on which it holds */
    bool presumed;
};

struct catalogue {
    VECTOR_OF(struct listed_bug);
};

/* Entries of the same name are one bug. `transport` may be NULL. */
void catalogue_add(struct catalogue *catalogue, const struct entry *entry, const char *transport,
                   bool presumed);

/* Silent wrong data first. */
void catalogue_sort(struct catalogue *catalogue);

void catalogue_write_text(const struct catalogue *catalogue, FILE *file);
void catalogue_write_json(const struct catalogue *catalogue, FILE *file);
void catalogue_write_table(const struct catalogue *catalogue, FILE *file);

#endif
