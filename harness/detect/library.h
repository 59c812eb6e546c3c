/* Which MPI library the test programs load. */
#ifndef HARNESS_LIBRARY_H
#define HARNESS_LIBRARY_H

#include "harness/base/blocks.h"

struct library {
    const char *mpi;
    const char *title;
    const char *version;
    const char *text; /* MPI_Get_library_version */
    const struct block *family;
};

struct library library_identify(const char *version_text);

/* Asks the probe program, without a launcher. `environment` is what the ranks will be given. */
struct library library_detect(const struct strings *environment);

#endif
