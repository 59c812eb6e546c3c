/* Known bugs as their entries describe them, for "rmacheck bugs". */
#ifndef HARNESS_BUG_LIST_H
#define HARNESS_BUG_LIST_H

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

struct bug_list {
    VECTOR_OF(struct listed_bug);
};

/* Entries of the same name are one bug. `transport` may be NULL. */
void bug_list_add(struct bug_list *listed_bugs, const struct entry *entry, const char *transport,
                  bool presumed);

/* Silent wrong data first. */
void bug_list_sort(struct bug_list *listed_bugs);

void bug_list_write_text(const struct bug_list *listed_bugs, FILE *file);
void bug_list_write_json(const struct bug_list *listed_bugs, FILE *file);
void bug_list_write_table(const struct bug_list *listed_bugs, FILE *file);

#endif
