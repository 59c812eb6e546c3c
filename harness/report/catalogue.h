/* Known bugs as their entries describe them, for "rmacheck bugs". */
#ifndef HARNESS_CATALOGUE_H
#define HARNESS_CATALOGUE_H

#include "harness/bugs/expected.h"

#include <stdio.h>

struct listed_bug {
    struct entry entry;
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
