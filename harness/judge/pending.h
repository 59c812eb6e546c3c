/* What a case still needs. A run goes on until nothing is pending, and is not trusted if anything
 * is. */
#ifndef HARNESS_PENDING_H
#define HARNESS_PENDING_H

#include "harness/judge/explain.h"

enum pending { PENDING_NONE, PENDING_NATIVE_RUN, PENDING_LEAK_CHECK, PENDING_COUNT };

enum pending case_pending(const struct rules *rules, const struct run *run,
                          const struct stack *stack, const struct case_file *file);

/* The ruling on the failure that ended the observation's launch. Its verdict is ok if none did. */
struct ruling explain_breakdown(const struct rules *rules, const struct run *run,
                                const struct observation *seen);

/* For a case that was not run: the ruling on its stand-in's failure, if that still stands for it.
 * Otherwise its verdict is ok. */
struct ruling explain_absence(const struct rules *rules, const struct run *run,
                              const struct observation *seen);

#endif
