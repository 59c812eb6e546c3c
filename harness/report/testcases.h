/* A run as the flat list of tests that CI formats want. */
#ifndef HARNESS_TESTCASES_H
#define HARNESS_TESTCASES_H

#include "harness/model/run.h"

struct testcase {
    const char *name;
    enum { CASE_PASSED, CASE_SKIPPED, CASE_EXPECTED, CASE_FAILED, CASE_BROKEN, CASE_STATES } state;
    const char *type; /* the outcome */
    const char *message;
    const char *details;
};

struct testcases {
    VECTOR_OF(struct testcase);
};

/* The stack's cases, and one more for each thing that fails a run without being a case. */
struct testcases testcases_of(const struct run *run, const struct stack *stack);

#endif
