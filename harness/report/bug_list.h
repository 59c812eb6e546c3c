/* Known bugs as their entries describe them, for "rmacheck bugs". */
#ifndef HARNESS_BUG_LIST_H
#define HARNESS_BUG_LIST_H

#include "harness/judge/expected.h"

#include <stdio.h>

struct listed_bug {
    /* Its first entry, or the first for wrong data, with the triggers and releases of them all. */
    struct entry entry;
    struct entries parts;      /* as they were added */
    unsigned symptoms;         /* a set of outcomes */
    struct strings carriers;   /* as its entries name them */
    struct strings transports; /* of this stack, on which it holds */
    bool presumed;
};

struct bug_list {
    VECTOR_OF(struct listed_bug);
    struct library library;
};

/* Entries of the same name are one bug. `transport` may be NULL. */
void bug_list_add(struct bug_list *listed_bugs, const struct entry *entry, const char *transport,
                  bool presumed);

/* A bug's cause and reproducer are written in only one of its entries, which may be for another
 * transport than those that were added. This takes them from all the library's entries. */
void bug_list_complete(struct bug_list *listed_bugs, const struct entries *all);

/* "wrong, crash, at times" */
const char *bug_symptoms(const struct listed_bug *bug);
/* What its entries say of the transports. */
const char *bug_carriers(const struct listed_bug *bug);

const char *reproducer_path(const struct entry *entry);
/* The flags of mpiexec under which the reproducer fails, and those with the bug's cure added. The
 * second is NULL if there is no cure. */
const char *reproducer_flags(const struct entry *entry, const struct library *library);
const char *reproducer_flags_with_cure(const struct entry *entry, const struct library *library);

/* Silent wrong data first. */
void bug_list_sort(struct bug_list *listed_bugs);

void bug_list_write_text(const struct bug_list *listed_bugs, FILE *file);
void bug_list_write_json(const struct bug_list *listed_bugs, FILE *file);
void bug_list_write_table(const struct bug_list *listed_bugs, FILE *file);

#endif
