#include "harness/judge/whose_failure.h"

#include <stdlib.h>

static const struct failure *first_failure(const struct run *run, const struct stack *stack,
                                           const char *id)
{
    FOR_EACH_OBSERVATION (seen, run, run_case(run, id), stack->transport)
        if (main_failure(seen))
            return main_failure(seen);
    return NULL;
}

static const struct finding *own_mistake(const struct run *run, const struct stack *stack)
{
    FOR_EACH (finding, &run->findings)
        if (equal(finding->transport, stack->transport) && equal(finding->owner, "program") &&
            finding->verdict == VERDICT_NEW && !is_leak_kind(finding->kind))
            return finding;
    return NULL;
}

/* A program that finds wrong data ends with an error of its own, and a library that meets an error
 * or a signal ends it in either way. */
static bool can_lead_to(enum outcome cause, enum outcome effect)
{
    if (cause == OUTCOME_HANG || effect == OUTCOME_HANG)
        return cause == effect;
    return cause != OUTCOME_WRONG || effect == OUTCOME_ERROR;
}

static bool explains(const struct rules *rules, const struct warning *warning, enum outcome outcome)
{
    FOR_EACH (rule, rules)
        if (equal(rule->entry->name, warning->name) && entry_lists(rule->entry, outcome))
            return true;
    return can_lead_to(warning->outcome, outcome);
}

/* The bugs with at least that evidence that can end a program in that way. Silencing a warning
 * does not change whose failure it is. */
static const char *suspects(const struct run *run, const struct stack *stack,
                            const struct rules *rules, enum outcome outcome, enum evidence least)
{
    struct strings names = {0};

    FOR_EACH (warning, &run->warnings)
        if (equal(warning->transport, stack->transport) && warning->severity == SEVERITY_WARNING &&
            warning->evidence >= least && explains(rules, warning, outcome))
            PUSH(&names,
                 warning->on_record ? warning->name : format("%s (not on record)", warning->name));
    const char *list = or_else(join(&names, ", "), NULL);
    free(names.items);
    return list;
}

void judge_whose_failure(const struct run *run, struct stack *stack, const struct rules *rules,
                         const char *id)
{
    const struct failure *failure = first_failure(run, stack, id);

    if (!failure)
        return;
    const struct finding *mistake = own_mistake(run, stack);
    const char *confirmed = suspects(run, stack, rules, failure->outcome, EVIDENCE_CONFIRMED);
    const char *possible = suspects(run, stack, rules, failure->outcome, EVIDENCE_NOT_TESTED);

    /* A program that polls for a value waits for ever if the value is wrong. */
    if (!possible && failure->outcome == OUTCOME_HANG)
        possible = suspects(run, stack, rules, OUTCOME_WRONG, EVIDENCE_NOT_TESTED);

    if (mistake) {
        stack->whose_failure = FAILURE_OF_PROGRAM;
        stack->whose_failure_reason =
            format("the program has a mistake of its own: %s", finding_headline(mistake));
    } else if (confirmed) {
        stack->whose_failure = FAILURE_OF_LIBRARY;
        stack->whose_failure_reason =
            format("the failure is the library's: the same calls fail without the program, by %s",
                   confirmed);
    } else if (possible) {
        stack->whose_failure = FAILURE_MAYBE_OF_LIBRARY;
        stack->whose_failure_reason =
            format("the failure may be the library's: its calls can trigger %s, though no replay "
                   "showed that",
                   possible);
    } else {
        stack->whose_failure = FAILURE_UNEXPLAINED;
        stack->whose_failure_reason = "nothing shows that the failure is the library's: no replay "
                                      "of its calls, and no known bug, fails in that way";
    }
}
