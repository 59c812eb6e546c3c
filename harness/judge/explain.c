#include "harness/judge/explain.h"

#include "common/traits.h"

#include <stdlib.h>

/* An entry that names no check covers wrong data, but not a write outside the data. */
static bool check_matches(const struct entry *entry, const struct failure *failure)
{
    if (entry->checks.count == 0)
        return rc_check_kind(failure->check) < CHECK_STRAY;
    return patterns_allow(&entry->checks, failure->check);
}

/* In a hang, ranks pile up in several calls behind the one that is stuck. */
static bool any_rank_is_in(const struct entry *entry, const struct failure *failure)
{
    struct strings calls = split(or_else(failure->calls, ""), " ");
    bool matches = patterns_allow(&entry->calls, failure->call);

    FOR_EACH (call, &calls)
        matches = matches || patterns_allow(&entry->calls, *call);
    free(calls.items);
    return matches;
}

static bool has_symptom(const struct entry *entry, const struct failure *failure)
{
    if (!entry_lists(entry, failure->outcome))
        return false;
    switch (failure->outcome) {
    case OUTCOME_WRONG:
        return check_matches(entry, failure);
    case OUTCOME_LEAK:
        return failure->bytes <= entry->bytes;
    case OUTCOME_HANG:
        return any_rank_is_in(entry, failure);
    case OUTCOME_CRASH:
        return patterns_allow(&entry->signals, failure->signal) &&
               patterns_allow(&entry->calls, failure->call);
    default:
        return patterns_allow(&entry->calls, failure->call);
    }
}

/* A generated program goes on after the call that meets a bug, and its values are not chosen to
 * show one. So it may pass, a later call may fetch the wrong data, and a rank that is taken down or
 * held up may be in any call. Fixed cases, and the fuzzer's shrunk findings, are what hold an entry
 * to its exact symptom. */
static bool has_symptom_in_a_later_call(const struct entry *entry, const struct failure *failure)
{
    if (entry->conditions.count == 0 || !entry_has_symptom(entry, failure->outcome))
        return false;
    if (failure->outcome == OUTCOME_WRONG)
        return rc_check_kind(failure->check) == CHECK_DATA;
    return failure->outcome == OUTCOME_HANG ||
           (failure->outcome == OUTCOME_CRASH && patterns_allow(&entry->signals, failure->signal));
}

/* A call that returns an error has not moved its data, so wrong data is part of that symptom. */
static bool describes(const struct entry *entry, const struct test_case *each,
                      const struct observation *seen, const struct failure *failure)
{
    bool follows = is_generated(each->id) && has_symptom_in_a_later_call(entry, failure);

    if (failure->outcome == OUTCOME_WRONG && rc_check_kind(failure->check) == CHECK_DATA)
        FOR_EACH (other, &details_of(seen)->failures)
            follows = follows || (other->outcome == OUTCOME_ERROR && has_symptom(entry, other));
    return entry->passes >> seen->pass & 1 && (follows || has_symptom(entry, failure));
}

static const char *symptom_of(const struct entry *entry)
{
    struct text text = {0};

    for (enum outcome outcome = OUTCOME_COUNT; outcome-- > 0;)
        if (entry_lists(entry, outcome))
            text_add(&text, "%s%s", text.count ? ", " : "", rc_outcome_names[outcome]);
    if (entry->checks.count > 0)
        text_add(&text, "; check %s", join(&entry->checks, ", "));
    return text_finish(&text);
}

struct ruling explain_failure(const struct rules *rules, const struct test_case *each,
                              const struct observation *seen, const struct failure *failure)
{
    struct ruling ruling = {.verdict = each->advisory ? VERDICT_ADVISORY : VERDICT_NEW};
    const struct rule *elsewhere = NULL;
    const struct rule *otherwise = NULL;

    FOR_EACH (rule, rules) {
        const struct entry *entry = rule->entry;
        if (!entry->outcomes || !rule_covers(rule, each))
            continue;
        const bool alike = describes(entry, each, seen, failure);
        if (alike && rule->this_version)
            return (struct ruling){entry->intermittent ? VERDICT_FLAKY : VERDICT_KNOWN,
                                   explanation_from(rule, NULL), rule};
        if (alike && !elsewhere)
            elsewhere = rule;
        if (rule->this_version && rule_shows_in(rule, each, seen->pass) &&
            (!otherwise || (otherwise->presumed && !rule->presumed)))
            otherwise = rule;
    }
    if (otherwise && !(otherwise->presumed && elsewhere)) {
        ruling.why = explanation_from(otherwise, format("%s to fail, but not in this way (%s)",
                                                        otherwise->presumed ? "presumed" : "known",
                                                        symptom_of(otherwise->entry)));
    } else if (elsewhere) {
        ruling.rule = elsewhere;
        ruling.why = explanation_from(elsewhere, why_not_here(elsewhere));
    }
    return ruling;
}

/* Many cases may trigger a leak, but only those that watch the heap can fail by it. */
bool rule_shows_in(const struct rule *rule, const struct test_case *each, enum pass pass)
{
    const struct entry *entry = rule->entry;

    if (entry->kind == ENTRY_BUG && entry->outcomes == 1U << OUTCOME_LEAK && !watches_heap(each))
        return false;
    if (entry->conditions.count > 0 && is_generated(each->id))
        return false;
    return entry->outcomes && entry->passes >> pass & 1;
}

const struct rule *rule_that_expects(const struct rules *rules, const struct test_case *each,
                                     enum pass pass)
{
    FOR_EACH (rule, rules) {
        /* An entry for both passes is expected to show in the native one. */
        const bool is_its_pass = (rule->entry->passes >> PASS_NATIVE & 1) == (pass == PASS_NATIVE);
        if (is_its_pass && rule->entry->outcomes && rule->this_version && !rule->presumed &&
            !rule->entry->intermittent && rule_covers(rule, each) &&
            rule_shows_in(rule, each, pass))
            return rule;
    }
    return NULL;
}
