/* The groups of the harness's unit tests. */
#ifndef SELFTEST_UNIT_H
#define SELFTEST_UNIT_H

#include "harness/judge/judge.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Each returns its number of failures. */
int run_accept_tests(void);
int run_advice_tests(void);
int run_baseline_tests(void);
int run_bug_tests(void);
int run_suite_tests(void);
int run_warning_tests(void);
int run_workers_tests(void);
int run_journal_tests(void);
int run_judge_tests(void);
int run_merge_tests(void);
int run_parser_tests(void);
int run_release_tests(void);
int run_site_tests(void);
int run_status_tests(void);
int run_text_tests(void);
int run_trait_tests(void);
int run_triage_tests(void);

/* What this program does when it is given arguments, as the tests of drive/ do. */
_Noreturn void act(int count, char **words);

/* MPICH 5.0.2 over tcp, on two ranks, without Valgrind. */
extern const struct stack sample_stack;

/* A complete run on that stack, with no cases yet. */
struct run sample_run(void);

struct rules rules_from(const char *expected_text);

/* Judges a sample run, in place of any earlier judgement. */
void judge_by(struct run *run, const char *expected_text);

/* With that failure or, if its outcome is none, just that outcome. */
struct observation observation_of(const char *id, enum pass pass, struct failure failure);
void observe(struct run *run, const char *id, enum pass pass, struct failure failure);

/* In a run that has only this case and its native observation. */
enum verdict failure_verdict(const char *expected_text, struct test_case each,
                             struct failure failure);
/* In a run that has only this finding, whose case has these traits. */
enum verdict finding_verdict(const char *expected_text, const char *traits, struct finding finding);

/* A seeded sequence that is the same everywhere. */
size_t draw(uint64_t *state, size_t limit);

#endif
