#include "harness/report/known.h"

#include "harness/base/files.h"
#include "harness/judge/expected.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_NAMES = 6, REASON_WIDTH = 96 };

const struct symptom symptoms[] = {
    {"wrong data, silently", OUTCOME_WRONG},
    {"crash", OUTCOME_CRASH},
    {"hang", OUTCOME_HANG},
    {"error from a legal call", OUTCOME_ERROR},
    {"invalid access or misaligned memory", OUTCOME_MEMORY},
    {"leak that grows", OUTCOME_LEAK},
};

const char *brief_reason(const char *reason)
{
    const char *stop = strstr(reason, ". ");
    size_t length = stop ? (size_t)(stop - reason) + 1 : strlen(reason);

    if (length <= REASON_WIDTH)
        return intern_part(reason, length);
    const char *blank = memrchr(reason, ' ', REASON_WIDTH);
    return printable(format("%.*s...", blank ? (int)(blank - reason) : REASON_WIDTH, reason));
}

static void note(struct known_bugs *bugs, struct known_bug shown)
{
    if ((shown.verdict != VERDICT_KNOWN && shown.verdict != VERDICT_FLAKY) || !shown.why.entry ||
        shown.why.old || explains_no_fault(&shown.why))
        return;
    shown.outcomes = 1U << shown.outcome;
    FOR_EACH (bug, bugs) {
        if (!equal(known_bug_name(bug), known_bug_name(&shown)))
            continue;
        bug->cases += shown.cases;
        bug->outcomes |= shown.outcomes;
        /* If a bug has several entries, the one for wrong data describes it. */
        if (shown.outcome == OUTCOME_WRONG && bug->outcome != OUTCOME_WRONG)
            *bug = (struct known_bug){shown.why, shown.outcome, shown.verdict, bug->cases,
                                      bug->outcomes};
        return;
    }
    PUSH(bugs, shown);
}

static int compare_bugs(const void *a, const void *b)
{
    const struct known_bug *x = a;
    const struct known_bug *y = b;

    if ((x->outcome == OUTCOME_WRONG) != (y->outcome == OUTCOME_WRONG))
        return x->outcome == OUTCOME_WRONG ? -1 : 1;
    if (x->outcome != y->outcome)
        return (int)y->outcome - (int)x->outcome;
    return x->cases != y->cases ? (x->cases < y->cases ? 1 : -1)
                                : strcmp(x->why.entry, y->why.entry);
}

enum outcome symptom_of(const struct result *result)
{
    return result->outcome == OUTCOME_WRONG ? rc_symptom_of_check(diagnosis_of(result)->worst.check)
                                            : result->outcome;
}

struct known_bugs known_bugs_of(const struct run *run, const struct stack *stack)
{
    struct known_bugs bugs = {0};

    FOR_EACH (result, &run->results)
        if (equal(result->transport, stack->transport) && !rests_on_findings(result))
            note(&bugs, (struct known_bug){diagnosis_of(result)->why, symptom_of(result),
                                           result->verdict, .cases = 1});
    FOR_EACH (finding, &run->findings) {
        const bool leaks = is_leak_kind(finding->kind);
        if (equal(finding->transport, stack->transport) &&
            (!leaks || finding->growth_class == GROWTH_GROWS))
            note(&bugs, (struct known_bug){finding->why, leaks ? OUTCOME_LEAK : OUTCOME_MEMORY,
                                           finding->verdict, .cases = 0});
    }
    SORT(&bugs, compare_bugs);
    return bugs;
}

const char *known_bug_name(const struct known_bug *bug)
{
    return or_else(bug->why.name, base_name(bug->why.entry));
}

/* "; 2 crash: rget-ofi, empty-type", or NULL if no bug has that outcome. */
static const char *names_with(const struct known_bugs *bugs, enum outcome outcome, const char *one,
                              const char *several)
{
    struct text names = {0};
    size_t count = 0;

    FOR_EACH (bug, bugs)
        if (bug->outcomes >> outcome & 1 && count++ < MOST_NAMES)
            text_add(&names, "%s%s", names.count ? ", " : "", known_bug_name(bug));
    const char *list = text_finish(&names);
    return count == 0 ? NULL
                      : format("; %zu %s: %s%s", count, count == 1 ? one : several, list,
                               count > MOST_NAMES ? ", ..." : "");
}

const char *known_bugs_headline(const struct known_bugs *bugs)
{
    size_t presumed = 0;

    FOR_EACH (bug, bugs)
        presumed += bug->why.presumed;
    return format("%zu known bug%s%s%s%s%s", bugs->count, plural(bugs->count),
                  presumed ? format(", %zu of them presumed from other releases", presumed) : "",
                  or_else(names_with(bugs, OUTCOME_WRONG, "gives wrong data silently",
                                     "give wrong data silently"),
                          "; none gives wrong data silently"),
                  or_else(names_with(bugs, OUTCOME_CRASH, "crashes", "crash"), ""),
                  or_else(names_with(bugs, OUTCOME_HANG, "hangs", "hang"), ""));
}
