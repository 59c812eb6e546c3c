/* Where this build's programs and expected files are, and the tools it was configured with. */
#ifndef HARNESS_HOME_H
#define HARNESS_HOME_H

#include "harness/base/text.h"

struct home {
    const char *self; /* the rmacheck executable */
    const char *root; /* holds onesided/, init_finalize/ and support/ */
    const char *expected;
    const char *sources; /* holds the sources of those three folders */
    const char *mpicc;   /* the command, with the flags that a program needs to run */
    const char *mpifc;   /* likewise, with the Fortran sources that it can build; or NULL */
    const char *mpiexec;
    const char *valgrind;
    struct strings own_programs; /* the programs that start MPI themselves, relative to root */
};

/* Read from rmacheck.conf beside the executable, or under $RMACHECK_HOME. */
const struct home *home(void);
bool home_exists(void);

/* A program of the suite; it must have been built. */
const char *home_program(const char *relative_path);

#endif
