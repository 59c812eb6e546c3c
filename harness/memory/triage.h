/* Turns Valgrind's records into findings: whose, when, of what nature, merged across ranks. */
#ifndef HARNESS_TRIAGE_H
#define HARNESS_TRIAGE_H

#include "harness/memory/blame.h"

/* Bytes that a finding's blocks point to, in one leak check. */
struct claim {
    size_t finding;
    uint64_t process;
    uint64_t leak_check;
    uint64_t bytes;
};

struct triage {
    const struct user_program *user; /* NULL for the suite's programs */
    /* The ids of the launch's cases, by the numbers that support/runtime/mark.h spells. May be
     * NULL. */
    const struct strings *ids;
    const char *mpi; /* the name for frames in libmpi; NULL if the stack is not known */
    struct log_reader reader;
    struct findings findings;
    struct table places;
    struct table shares; /* of each finding in each process */
    struct {
        VECTOR_OF(struct claim);
    } claims;
    struct text key;
};

void triage_read(struct triage *triage, FILE *file);
/* Reads valgrind.*.xml. Returns what is wrong unless there are `np` whole logs. */
const char *triage_read_launch(struct triage *triage, const char *directory, int np);
void triage_free(struct triage *triage);

#endif
