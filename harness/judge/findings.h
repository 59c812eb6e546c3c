/* The verdicts on findings. */
#ifndef HARNESS_FINDINGS_H
#define HARNESS_FINDINGS_H

#include "harness/judge/rules.h"

/* An entry's bound holds for the sum of what it matches in one case of one launch, so all findings
 * of a launch must be judged in one call. They must be from the stack of `rules`, and `run` must
 * have their cases. */
void judge_findings(const struct rules *rules, const struct run *run, struct findings *findings);

/* What a leak adds to the sum that the entry bounds: its bytes for each call, or other unit. */
double finding_share(const struct entry *entry, const struct finding *finding,
                     const struct test_case *each);

/* The strictest baseline that covers the case, or NULL. */
const struct entry *baseline_for(const struct rules *rules, const struct test_case *each);

#endif
