#include "harness/model/result.h"

#include <stdlib.h>

const char *const verdict_names[] = {"ok", "fixed", "known", "flaky", "advisory", "new"};

const char *verdict_label(enum verdict verdict, const struct explanation *why)
{
    return why->old ? "old" : verdict_names[verdict];
}

bool rests_on_findings(const struct result *result)
{
    return result->pass == PASS_VALGRIND &&
           (result->outcome == OUTCOME_LEAK || result->outcome == OUTCOME_MEMORY);
}

const struct diagnosis *diagnosis_of(const struct result *result)
{
    static const struct diagnosis none;
    return result->diagnosis ? result->diagnosis : &none;
}

struct diagnosis *diagnosis_for(struct result *result)
{
    if (!result->diagnosis)
        result->diagnosis = allocate(1, sizeof *result->diagnosis);
    return result->diagnosis;
}

void result_take_finding(struct result *result, const struct finding *finding)
{
    struct diagnosis *diagnosis = diagnosis_for(result);

    result->outcome = is_leak_kind(finding->kind) ? OUTCOME_LEAK : OUTCOME_MEMORY;
    result->verdict = finding->verdict;
    result->pass = PASS_VALGRIND;
    *diagnosis = (struct diagnosis){
        .worst.message = format("%s: %s", finding_owner(finding), finding_headline(finding)),
        .failures = diagnosis->failures,
        .again = finding->again,
        .log = finding->log,
        .why = finding->why,
    };
}

int failure_severity(const struct failure *failure)
{
    return 10 * (int)failure->verdict + failure_weight(failure);
}

void result_free(struct result *result)
{
    if (result->diagnosis)
        free(result->diagnosis->failures.items);
    free(result->diagnosis);
    result->diagnosis = NULL;
}

bool same_symptom(const struct failure *a, const struct failure *b)
{
    return a->outcome == b->outcome && equal(a->check, b->check) && equal(a->signal, b->signal) &&
           equal(a->call, b->call);
}

const char *symptom_name(const struct failure *failure)
{
    const char *which = or_else(failure->check, failure->signal);

    return format("%s%s%s%s%s", rc_outcome_names[failure->outcome], which ? " " : "",
                  or_else(which, ""), failure->call ? " in " : "", or_else(failure->call, ""));
}
