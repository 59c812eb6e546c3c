/* Which MPI library the test programs load. */
#ifndef HARNESS_LIBRARY_H
#define HARNESS_LIBRARY_H

#include "harness/model/stack.h"

struct library library_identify(const char *version_text);

/* Asks the probe program, without a launcher. `environment` is what the ranks will be given. */
struct library library_detect(const struct strings *environment);

/* A library can be rebuilt and installed at the same path without a change to its version text.
 * This hash of the contents of the library and its network layers does change then. It is NULL
 * if none of them can be read. */
const char *library_hash(const struct strings *objects, const char *library_path);

#endif
