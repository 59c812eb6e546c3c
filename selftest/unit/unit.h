/* The groups of the harness's unit tests. */
#ifndef SELFTEST_UNIT_H
#define SELFTEST_UNIT_H

#include "harness/bugs/judge.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Each returns its number of failures. */
int run_accept_tests(void);
int run_judge_tests(void);
int run_parser_tests(void);
int run_text_tests(void);
int run_triage_tests(void);

/* MPICH 5.0.2 over tcp, on two ranks. */
extern const struct stack sample_stack;
struct judge judge_from(const char *expected_text);
/* A seeded sequence that is the same everywhere. */
size_t draw(uint64_t *state, size_t limit);

#endif
