/* The files of a reproducer's folder. */
#ifndef HARNESS_FOLDER_H
#define HARNESS_FOLDER_H

#include "harness/model/run.h"

struct reproducer {
    const char *directory;
    const char *build;     /* the arguments of mpicc, for a shell */
    const char *arguments; /* of the program, likewise */
    int np;
    const char *command; /* that runs it */
    const char *verdict;
    const char *output;
};

void folder_write(const struct reproducer *reproducer, const char *name, const char *text);
bool uses_the_fuzzer(const char *program);
/* Copies a test and what it needs to build. */
void folder_copy_test(const struct reproducer *reproducer, const char *program);
void folder_write_readme(const struct reproducer *reproducer, const struct run *run,
                         const struct result *result);

#endif
