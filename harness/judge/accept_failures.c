#include "harness/judge/accept_failures.h"

#include "harness/judge/bounds.h"
#include "harness/judge/causes.h"
#include "harness/judge/compress.h"
#include "harness/judge/writing.h"

#include <inttypes.h>
#include <stdlib.h>

/* The new failures that the summary shows as one group. */
struct cause {
    const struct result *first;
    struct strings ids;
    struct strings traits;
    struct strings outcomes;
    struct strings checks;
    struct strings signals;
    struct strings calls;
    uint64_t bytes;
    bool in_any_call;
    bool native;
    bool intermittent;
    bool by_ids;
};

struct causes {
    VECTOR_OF(struct cause);
    struct table positions; /* in the vector, by cause_key */
    struct table members;   /* the same positions, by case id */
};

static bool passed_alone(const struct run *run, const struct result *result)
{
    FOR_EACH_OBSERVATION (seen, run, run_case(run, result->id), result->transport)
        if (seen->rerun && seen->pass == result->pass && seen->outcome == OUTCOME_PASS)
            return true;
    return false;
}

static bool does_damage(const struct observation *seen)
{
    FOR_EACH (failure, &details_of(seen)->failures)
        if (failure->outcome == OUTCOME_ERROR || rc_check_kind(failure->check) >= CHECK_STRAY)
            return true;
    return false;
}

/* A case that meets an error or writes out of bounds can damage the process, so that a later case
 * of the launch crashes or hangs. If that later case passes alone, it has no bug of its own and
 * must get no entry. */
static bool is_secondary(const struct run *run, const struct result *result)
{
    if (result->outcome < OUTCOME_HANG || !result->diagnosis->log || !passed_alone(run, result))
        return false;
    FOR_EACH (seen, &run->observations)
        if (equal(details_of(seen)->log, result->diagnosis->log) && !equal(seen->id, result->id) &&
            does_damage(seen))
            return true;
    return false;
}

static void add_symptom(struct cause *cause, const struct failure *failure)
{
    add_once(&cause->outcomes, rc_outcome_names[failure->outcome]);
    if (failure->outcome == OUTCOME_WRONG)
        add_once(&cause->checks, or_else(as_word(failure->check), "*"));
    if (failure->signal)
        add_once(&cause->signals, as_word(failure->signal));
    if (failure->call)
        add_once(&cause->calls, as_word(failure->call));
    else if (failure->outcome != OUTCOME_WRONG && failure->outcome != OUTCOME_LEAK)
        cause->in_any_call = true;
    if (failure->outcome == OUTCOME_LEAK && failure->bytes > cause->bytes)
        cause->bytes = failure->bytes;
    cause->native = cause->native || failure->pass == PASS_NATIVE;
}

/* The entry lists ids instead of conditions if a member is a generated program, or is a user's
 * program, which has no traits. */
static void add_member(struct cause *cause, const struct test_case *each)
{
    PUSH(&cause->ids, each->id);
    PUSH(&cause->traits, each->traits);
    cause->by_ids = cause->by_ids || !each->traits || equal(test_of(each->id), "c_fuzz");
}

static bool is_wanted(const struct acceptance *acceptance, const struct failure *failure)
{
    return failure->verdict == VERDICT_NEW &&
           (!acceptance->only_leaks || failure->outcome == OUTCOME_LEAK);
}

static void add_result(struct causes *causes, struct acceptance *acceptance, const struct run *run,
                       const struct result *result)
{
    bool wanted = false;
    bool needs_reason = false;

    FOR_EACH (failure, &diagnosis_of(result)->failures) {
        wanted = wanted || is_wanted(acceptance, failure);
        needs_reason = needs_reason || (is_wanted(acceptance, failure) && !acceptance->reason &&
                                        failure->outcome != OUTCOME_LEAK);
    }
    if (wanted && is_secondary(run, result)) {
        acceptance->secondary++;
        return;
    }
    acceptance->needing_reason += needs_reason;
    if (!wanted || needs_reason)
        return;
    size_t *position = table_at(&causes->positions, cause_key(result));
    if (!*position) {
        PUSH(causes, (struct cause){.first = result});
        *position = causes->count;
    }
    struct cause *cause = AT_POSITION(causes, *position);
    *table_at(&causes->members, result->id) = *position;
    add_member(cause, &run_case(run, result->id)->each);
    cause->intermittent = cause->intermittent || passed_alone(run, result);
    FOR_EACH (failure, &result->diagnosis->failures)
        if (is_wanted(acceptance, failure))
            add_symptom(cause, failure);
}

/* A run may leave a case out because a similar case, its stand-in, has failed. The case has a
 * result only if one entry covers both, so it joins the cause of its stand-in. */
static void add_sampled(struct causes *causes, const struct run *run, const struct stack *stack)
{
    FOR_EACH (seen, &run->observations) {
        const char *stand_in = details_of(seen)->stand_in;
        const size_t position = stand_in ? table_get(&causes->members, stand_in) : 0;
        if (position && equal(seen->transport, stack->transport))
            add_member(AT_POSITION(causes, position), &run_case(run, seen->id)->each);
    }
}

static struct strings conditions_of(const struct cause *cause, const struct run *run)
{
    struct strings passes = {0};

    if (cause->by_ids)
        return passes;
    FOR_EACH (result, &run->results)
        if ((result->outcome == OUTCOME_PASS || rests_on_findings(result)) &&
            equal(result->transport, cause->first->transport) &&
            (cause->native || result->valgrind_checked))
            PUSH(&passes, run_case(run, result->id)->each.traits);
    const struct strings conditions = bounding_conditions(&cause->traits, &passes);
    free(passes.items);
    return conditions;
}

static void add_trigger(struct text *text, const struct cause *cause, const struct run *run)
{
    struct strings conditions = conditions_of(cause, run);
    struct strings patterns = conditions.count ? (struct strings){0} : exact_patterns(&cause->ids);

    FOR_EACH (condition, &conditions)
        add_line(text, "when", *condition);
    FOR_EACH (pattern, &patterns)
        add_line(text, "in", *pattern);
    free(conditions.items);
    free(patterns.items);
}

/* A failure that resembles a bug of another release keeps that bug's name and words. */
static void add_entry(struct text *text, const struct cause *cause, const struct run *run,
                      const char *versions, const char *reason)
{
    const struct explanation *like = &cause->first->diagnosis->why;
    const uint64_t hash = hash_text(hash_text(0, cause_key(cause->first)), cause->first->id);

    text_add(text, "\n# Such as %s: %.200s\n", one_line(cause->first->id),
             one_line(or_else(cause->first->diagnosis->worst.message, "")));
    text_add(text, "bug %s-%04" PRIx64 "\n",
             or_else(regex_first("^[a-z0-9][a-z0-9_.-]*$", or_else(like->name, "")), "accepted"),
             hash & 0xffff);
    add_trigger(text, cause, run);
    add_line(text, "outcome", join(&cause->outcomes, " "));
    add_line(text, "check", join(&cause->checks, " "));
    add_line(text, "signal", join(&cause->signals, " "));
    add_line(text, "call", cause->in_any_call ? NULL : join(&cause->calls, " "));
    if (contains(&cause->outcomes, rc_outcome_names[OUTCOME_LEAK]))
        add_line(text, "bytes", size_bound(cause->bytes + cause->bytes / 4));
    add_line(text, "pass", cause->native ? NULL : "valgrind");
    add_stack_lines(text, run_stack(run, cause->first->transport), versions, false);
    add_line(text, "intermittent", cause->intermittent ? "yes" : NULL);
    add_line(text, "reason", like->reason);
    add_line(text, "reason", one_line(reason));
    add_line(text, "avoid", like->avoid);
    add_line(text, "link", like->link);
}

const char *accept_failures(struct acceptance *acceptance, const struct run *run,
                            const struct stack *stack)
{
    struct causes causes = {0};
    struct text text = {0};

    FOR_EACH (result, &run->results)
        if (equal(result->transport, stack->transport))
            add_result(&causes, acceptance, run, result);
    add_sampled(&causes, run, stack);
    FOR_EACH (cause, &causes) {
        struct strings *const lists[] = {&cause->ids,    &cause->traits,  &cause->outcomes,
                                         &cause->checks, &cause->signals, &cause->calls};
        add_entry(&text, cause, run, accepted_versions(acceptance, stack),
                  or_else(acceptance->reason, "Accepted growth."));
        for (size_t i = 0; i < COUNT(lists); i++)
            free(lists[i]->items);
    }
    acceptance->entries += causes.count;
    free(causes.items);
    table_free(&causes.positions);
    table_free(&causes.members);
    return text_finish(&text);
}
