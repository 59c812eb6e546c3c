/* The files of a reproducer's folder. */
#ifndef HARNESS_FOLDER_H
#define HARNESS_FOLDER_H

#include "harness/model/run.h"

struct reproducer {
    const char *directory;
    const char *build;     /* the arguments of mpicc, for a shell */
    const char *arguments; /* of the program, likewise */
    int np;
    const char *source;            /* the whole of it, if it is one file */
    const char *section;           /* of the standard, or NULL */
    struct strings command;        /* that runs it */
    const struct finding *finding; /* what Valgrind has to say, or NULL */
    const char *verdict;
    const char *output;
};

void folder_write(const struct reproducer *reproducer, const char *name, const char *text);
/* Copies a test and what it needs to build. Returns the C sources, as words for a shell. */
const char *folder_copy_test(const struct reproducer *reproducer, const char *program);
/* Returns the path of the report. */
const char *folder_write_report(const struct reproducer *reproducer, const struct run *run,
                                const struct result *result);

#endif
