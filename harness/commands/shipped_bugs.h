/* "rmacheck bugs --table" and "--pages": the shipped bugs, whatever library this build has. */
#ifndef HARNESS_SHIPPED_BUGS_H
#define HARNESS_SHIPPED_BUGS_H

#include "harness/commands/options.h"

void shipped_bugs_write(const struct options *options);

#endif
