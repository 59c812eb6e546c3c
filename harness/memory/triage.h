/* Turns Valgrind's records into findings: whose, when, of what nature, merged across ranks. */
#ifndef HARNESS_TRIAGE_H
#define HARNESS_TRIAGE_H

#include "harness/memory/record.h"
#include "harness/model/run.h"

struct triage {
    /* The ids of the launch's cases, by the numbers that support/mark.h spells. May be NULL. */
    const struct strings *ids;
    const char *mpi; /* the name for frames in libmpi; NULL if the stack is not known */
    struct log_reader reader;
    struct findings findings;
    struct table places;
    struct table shares; /* of each finding in each process */
};

void triage_read(struct triage *triage, FILE *file);
/* Reads valgrind.*.xml. Returns what is wrong unless there are `np` whole logs. */
const char *triage_read_launch(struct triage *triage, const char *directory, int np);
void triage_free(struct triage *triage);

/* Equal for findings that mean the same, whatever their case and size. */
const char *finding_signature(const struct finding *finding);
/* For qsort: memory errors and real losses first, one-time blocks last. */
int compare_findings(const void *a, const void *b);
/* "24 bytes in 1 block still reachable", "Invalid read of size 1, 0 bytes after a block..." */
const char *finding_headline(const struct finding *finding);
/* "libfabric (usnic provider)" */
const char *finding_owner(const struct finding *finding);

#endif
