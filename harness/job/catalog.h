/* Lists the cases of the suite, by asking the test programs to describe them. */
#ifndef HARNESS_CATALOG_H
#define HARNESS_CATALOG_H

#include "harness/model/case.h"

struct selection {
    bool full;
    struct strings patterns;
    const char *where; /* a condition on traits, or NULL */
};

/* Hands the cases to `visit`, some hundred neighbours at a time. Their ids and traits last only
 * for that call, so that the full level need not be in memory. */
void catalog_scan(const struct selection *asked,
                  void (*visit)(const struct plan *some, void *context), void *context);

struct plan catalog_ask(const struct selection *asked);

/* All cases of that level. The list lasts until the command exits. */
const struct plan *catalog_of_level(bool full);

/* A crash, hang or leak after the last case of a launch belongs to no real case. It is recorded
 * under this one, of which each runner has its own. */
struct test_case finalize_case(const char *runner);

#endif
