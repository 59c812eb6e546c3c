/* A file in a directory of the user's may be replaced only if rmacheck wrote it. Such files start
 * with a fixed mark. */
#ifndef HARNESS_OWN_FILE_H
#define HARNESS_OWN_FILE_H

#include "harness/base/files.h"

/* Ends the command if there is a file without the mark. */
void own_file_check(const char *path, const char *mark);

/* Checks, and begins the new file with the mark. */
struct replacement own_file_begin(const char *path, const char *mark);

#endif
