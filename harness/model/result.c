#include "harness/model/result.h"

#include <stdlib.h>

const char *const verdict_names[] = {"ok", "fixed", "known", "flaky", "advisory", "new"};

bool rests_on_findings(const struct result *result)
{
    return result->pass == PASS_VALGRIND &&
           (result->outcome == OUTCOME_LEAK || result->outcome == OUTCOME_MEMORY);
}

const struct detail *detail_of(const struct result *result)
{
    static const struct detail none;
    return result->detail ? result->detail : &none;
}

struct detail *detail_for(struct result *result)
{
    if (!result->detail)
        result->detail = allocate(1, sizeof *result->detail);
    return result->detail;
}

void result_free(struct result *result)
{
    if (result->detail)
        free(result->detail->failures.items);
    free(result->detail);
    result->detail = NULL;
}

bool same_symptom(const struct failure *a, const struct failure *b)
{
    return a->outcome == b->outcome && equal(a->check, b->check) && equal(a->signal, b->signal) &&
           equal(a->call, b->call);
}

const char *symptom_name(const struct failure *failure)
{
    const char *detail = or_else(failure->check, failure->signal);

    return format("%s%s%s%s%s", rc_outcome_names[failure->outcome], detail ? " " : "",
                  or_else(detail, ""), failure->call ? " in " : "", or_else(failure->call, ""));
}
