/* A rank's backtrace names only exported functions, and in a library those are few. This adds the
 * names and lines of the others, where the object has debug information and addr2line is there. */
#ifndef HARNESS_BACKTRACE_H
#define HARNESS_BACKTRACE_H

#include "harness/base/text.h"

/* Takes lines such as "/usr/lib/libmpi.so.40(+0x6cb7)", and gives lines such as
 * "libmpi.so.40(+0x6cb7) copy_data (osc.c:52)". */
const char *backtrace_with_names(const char *backtrace);

#endif
