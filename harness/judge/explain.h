/* The verdict on one failure. */
#ifndef HARNESS_EXPLAIN_H
#define HARNESS_EXPLAIN_H

#include "harness/judge/rules.h"

struct ruling {
    enum verdict verdict;
    struct explanation why;
    const struct rule *rule; /* that describes the failure, if only for other versions; or NULL */
};

/* `failure` is one of the observation's. */
struct ruling explain_failure(const struct rules *rules, const struct test_case *each,
                              const struct observation *seen, const struct failure *failure);

/* The rule by which the case should have failed in that pass, or NULL. */
const struct rule *rule_that_expects(const struct rules *rules, const struct test_case *each,
                                     enum pass pass);

/* Whether the rule promises a failure in a case that it covers. */
bool rule_shows_in(const struct rule *rule, const struct test_case *each, enum pass pass);

#endif
