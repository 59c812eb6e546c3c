/* Turns Valgrind's records into findings, each with an owner, a phase and a growth class, and
 * merges them across ranks. */
#ifndef HARNESS_TRIAGE_H
#define HARNESS_TRIAGE_H

#include "harness/memory/blame.h"

/* A number of bytes that belongs to one finding, in one leak check of one process. */
struct amount {
    size_t finding;
    uint64_t process;
    uint64_t leak_check;
    uint64_t bytes;
};

struct triage {
    const struct user_program *user; /* NULL for the suite's programs */
    /* The ids of the launch's cases, indexed by the case number that support/runtime/mark.h puts
     * into each stack. May be NULL. */
    const struct strings *ids;
    const char *mpi; /* the name for frames in libmpi; NULL if the stack is not known */
    struct log_reader reader;
    struct findings findings;
    struct table positions; /* in `findings`, by signature, growth class and case */
    struct table counters;  /* sums for each finding in each process */
    struct {
        VECTOR_OF(struct amount);
    } indirect; /* the bytes that each finding's blocks point to */
    struct text key;
};

void triage_read(struct triage *triage, FILE *file);
/* Reads the logs of Valgrind, or of a sanitizer. Returns what is wrong unless `np` processes had
 * their leak check. */
const char *triage_read_launch(struct triage *triage, const char *directory, int np);
void triage_free(struct triage *triage);

#endif
