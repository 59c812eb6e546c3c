/* Which MPI library the test programs load. */
#ifndef HARNESS_LIBRARY_H
#define HARNESS_LIBRARY_H

#include "harness/model/stack.h"

struct library library_identify(const char *version_text);

/* Asks the probe program, without a launcher. `environment` is what the ranks will be given. */
struct library library_detect(const struct strings *environment);

/* Of the contents of the loaded objects that make up the library and its network layers. It changes
 * when one of them is rebuilt in place, which the version text need not. */
const char *library_hash(const struct strings *objects, const char *library_path);

#endif
