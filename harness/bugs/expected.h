/* Expected files; docs/expected-files.md has the format. */
#ifndef HARNESS_EXPECTED_H
#define HARNESS_EXPECTED_H

#include "harness/base/blocks.h"
#include "harness/model/run.h"

enum entry_kind { ENTRY_CASE, ENTRY_FINDING, ENTRY_BASELINE, ENTRY_CANCEL };

/* An empty list matches anything. */
struct entry {
    enum entry_kind kind;
    const char *place; /* file:line */
    const char *name;
    bool shipped;

    struct strings cases;
    struct strings excepted;
    struct strings outcomes;
    struct strings checks;
    struct strings signals;
    struct strings calls;

    struct strings kinds;
    struct strings owners;
    struct strings phases;
    bool hazardous; /* its cases may end their launch, or damage the cases after them */
    const char *frames;
    bool needs_symbols; /* its frames have no names in a stripped library */
    bool grows;
    bool exact; /* a baseline that replaces the shipped one-time entries */
    uint64_t bytes;
    uint64_t blocks;

    struct strings versions;
    struct strings transports;
    struct strings components;
    struct strings arches;
    struct strings np;
    struct strings nodes;
    const char *build;
    const char *pass;
    bool intermittent;

    const char *reason;
    const char *link;
};

struct entries {
    VECTOR_OF(struct entry);
};

/* These reject a malformed file. */
void expected_parse(struct entries *entries, const char *file, const char *text, bool shipped);
/* Every file that could bear on this library, so that mistakes show before anything is launched. */
void expected_check_all(const struct strings *directories, const char *mpi);
/* The first directory is the shipped one. Entries of later ones come first. */
struct entries expected_load(const struct strings *directories, const char *mpi,
                             const char *transport);

const char *expected_path(const char *directory, const char *mpi, const char *transport);

#endif
