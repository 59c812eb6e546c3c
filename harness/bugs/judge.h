/* Verdicts. They depend on the outcomes, the stack and the entries, and on nothing else. */
#ifndef HARNESS_JUDGE_H
#define HARNESS_JUDGE_H

#include "harness/bugs/expected.h"

/* The entries that bear on one stack, with their conditions worked out once. */
struct judge {
    struct {
        VECTOR_OF(struct ruling);
    } rulings;
};

struct ruling {
    const struct entry *entry;
    bool this_version; /* if not, it only lends its reason to a new failure */
    bool flavours[FLAVOUR_COUNT];
};

struct judge judge_for(const struct entries *entries, const struct stack *stack);

/* Sets the verdict and its explanation. Returns the entry that describes the failure, even if only
 * for other versions, or NULL. */
const struct entry *judge_result(const struct judge *judge, struct result *result);

/* All findings of a launch at once, since a bound holds for the sum of what an entry matches. */
void judge_findings(const struct judge *judge, struct finding *findings, size_t count);

/* The entry, for any version, by which the case may crash, hang or write outside its data. */
const struct entry *judge_hazard(const struct judge *judge, const char *id, const char *flavour,
                                 bool valgrind);

/* Whether the entry expects this case to fail here. */
bool judge_expects(const struct judge *judge, const struct entry *entry, const char *id,
                   const char *flavour);

#endif
