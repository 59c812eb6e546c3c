/* What entries may tell a run while it is under way: which cases to run, and in which launch. They
 * never change what a case does, how long it is given, or what is stored of it. */
#ifndef HARNESS_HINTS_H
#define HARNESS_HINTS_H

#include "harness/judge/rules.h"

/* The rule by which the case may end its launch; or NULL. */
const struct rule *hint_expected_fatal(const struct rules *rules, const struct test_case *each,
                                       enum pass pass);

/* Whether that rule, which may be NULL, lists a hang. */
bool hint_is_hang(const struct rule *rule);

/* A number that two cases share if the same entries for leaks cover them. */
uint64_t hint_leak_entries(const struct rules *rules, const struct test_case *each);

/* Whether the judge will find something new in an observation that the run has. */
bool hint_is_new(const struct rules *rules, const struct run *run, const struct observation *seen);

/* For "rmacheck fuzz" alone: input lines that keep its programs clear of known failures. An entry
 * that has only ids stands for the traits of the cases that it covers in `catalog`. */
const char *hint_steering(const struct rules *rules, const struct plan *catalog);

#endif
