#include "harness/report/safety.h"

#include "common/traits.h"
#include "harness/judge/causes.h"
#include "harness/judge/rules.h"
#include "harness/report/groups.h"

#include <stdlib.h>

/* What the author of a program chooses. */
static const char *const choices[] = {"call", "op", "type", "flavour", "sync", "target", "layout"};

enum { MOST_VALUES = 12 };

static bool is_unsafe(const struct result *result)
{
    return rc_is_failure(result->outcome) && result->verdict != VERDICT_ADVISORY &&
           !(result->at_startup && rests_on_findings(result));
}

/* A case that was left out because a similar one failed would probably fail too. */
static bool is_in_doubt(const struct result *result)
{
    return is_unsafe(result) || result->outcome == OUTCOME_NOT_RUN;
}

/* The actions of the cases that were asked for. A case may also do other things, such as reading
 * its result back with another type, and its outcome says nothing of those. */
static struct strings actions_in(const struct run *run, const struct result_list *results,
                                 const char *where)
{
    struct strings actions = {0};

    FOR_EACH (result, results) {
        const struct test_case each = case_as_run(run, (*result)->transport, (*result)->id);
        for (const char *rest = each.traits; rest; rest = rc_action_next(rest)) {
            const char *action = intern_part(rest, rc_action_length(rest));
            const char *part = where;
            while (part && !rc_condition_holds(intern_part(part, rc_action_length(part)), action))
                part = rc_action_next(part);
            if (part)
                PUSH(&actions, action);
        }
    }
    return actions;
}

static struct strings values_in(const struct strings *actions, const char *key)
{
    struct strings values = {0};

    FOR_EACH (action, actions) {
        const char *rest = *action;
        for (struct rc_trait trait; rc_trait_next(&rest, &trait);)
            if (rc_trait_has_key(&trait, key))
                add_once(&values, intern_part(trait.value, trait.value_length));
    }
    return values;
}

static const char *word_of(const char *key, struct strings *values)
{
    const bool is_cut = values->count > MOST_VALUES;

    values->count = is_cut ? MOST_VALUES : values->count;
    return format("%s=%s%s", key, join(values, "|"), is_cut ? "|..." : "");
}

/* The action's choices, with `value` in place of its own for that key. */
static const char *choices_with(const char *action, const char *key, const char *value)
{
    struct text text = {0};

    for (size_t i = 0; i < COUNT(choices); i++) {
        struct strings values = values_in(&(struct strings){&action, 1, 1}, choices[i]);
        text_add(&text, "%s ", equal(choices[i], key) ? value : join(&values, "|"));
        free(values.items);
    }
    return text_finish(&text);
}

/* A value is a way out only if it has passed in place of each failure's own, with all other choices
 * the same. That MPI_SUM passes on a type does not make the type safe for MPI_BOR. */
static bool is_way_out(const struct strings *passed, const struct strings *doubtful,
                       const char *key, const char *value)
{
    const char *word = format("%s=%s", key, value);
    struct table tested = {0};
    bool holds = true;

    FOR_EACH (action, passed)
        if (rc_condition_holds(word, *action))
            *table_at(&tested, choices_with(*action, key, value)) = 1;
    FOR_EACH (action, doubtful)
        holds = holds && !rc_condition_holds(word, *action) &&
                table_get(&tested, choices_with(*action, key, value));
    table_free(&tested);
    return holds;
}

static const char *ways_out(const struct strings *passed, const struct strings *doubtful)
{
    struct text text = {0};

    for (size_t i = 0; i < COUNT(choices) && doubtful->count > 0; i++) {
        struct strings values = values_in(passed, choices[i]);
        size_t kept = 0;
        FOR_EACH (value, &values)
            if (is_way_out(passed, doubtful, choices[i], *value))
                values.items[kept++] = *value;
        values.count = kept;
        if (kept > 0)
            text_add(&text, "%s%s", text.count ? ", or " : "", word_of(choices[i], &values));
        free(values.items);
    }
    return text_finish(&text);
}

/* The choices on which the failures have fewer values than were tried. */
static const char *extent_of(const struct strings *failures, const struct strings *tried)
{
    struct text text = {0};

    for (size_t i = 0; i < COUNT(choices); i++) {
        struct strings values = values_in(failures, choices[i]);
        struct strings all = values_in(tried, choices[i]);
        if (values.count > 0 && values.count < all.count)
            text_add(&text, " %s", word_of(choices[i], &values));
        free(values.items);
        free(all.items);
    }
    return text.count ? format(" with%s", text_finish(&text)) : "";
}

static bool any_meets(const struct strings *actions, const char *condition)
{
    FOR_EACH (action, actions)
        if (rc_condition_holds(condition, *action))
            return true;
    return false;
}

/* The combinations of the condition's alternatives, as in op=sum|bor, that no case has. */
static const char *untested_in(const struct strings *tried, const char *where)
{
    struct strings tested = {0};
    struct strings untested = {0};

    PUSH(&tested, "");
    for (struct rc_trait word; rc_trait_next(&where, &word);) {
        struct strings values = split(intern_part(word.value, word.value_length), "|");
        struct strings longer = {0};
        if (word.negated || values.count < 2) {
            free(values.items);
            continue;
        }
        FOR_EACH (start, &tested) {
            FOR_EACH (value, &values) {
                const char *condition = format("%s%s%.*s=%s", *start, **start ? " " : "",
                                               (int)word.key_length, word.key, *value);
                struct strings *list = any_meets(tried, condition) ? &longer : &untested;
                PUSH(list, condition);
            }
        }
        free(values.items);
        free(tested.items);
        tested = longer;
    }
    const bool is_cut = untested.count > MOST_VALUES;
    untested.count = is_cut ? MOST_VALUES : untested.count;
    const char *text = format("%s%s", join(&untested, "; "), is_cut ? "; and more" : "");
    free(tested.items);
    free(untested.items);
    return text;
}

static uint64_t largest_in(const struct strings *actions, const char *key)
{
    struct strings values = values_in(actions, key);
    uint64_t most = 0;

    FOR_EACH (value, &values)
        if (strtoull(*value, NULL, 10) > most)
            most = strtoull(*value, NULL, 10);
    free(values.items);
    return most;
}

/* Many bugs need a size or a datatype that the condition does not name, and no case of it has. */
static void write_limits(const struct strings *tried, const char *where, FILE *file)
{
    struct text text = {0};

    if (*untested_in(tried, where))
        fprintf(file, "  NOT TESTED: %s\n", untested_in(tried, where));
    if (!any_meets(tried, "bytes=*"))
        return;
    text_add(&text, "calls of more than %s bytes", with_commas(largest_in(tried, "bytes")));
    if (any_meets(tried, "derived=*"))
        text_add(&text, " or %s separate blocks", with_commas(largest_in(tried, "pieces")));
    else
        text_add(&text, ", derived datatypes");
    if (!any_meets(tried, "nothing=empty_type"))
        text_add(&text, ", empty datatypes");
    fprintf(file,
            "  not tested, among other things: %s.\n  \"rmacheck exec PROGRAM\" replays the very "
            "calls of a program.\n",
            text_finish(&text));
}

static void write_hazard(const struct run *run, const struct result_list *failures,
                         const struct strings *tried, const char *where, FILE *file)
{
    const struct strings actions = actions_in(run, failures, where);
    const struct result *first = failures->items[0];
    const struct diagnosis *diagnosis = diagnosis_of(first);
    const bool is_known = diagnosis->why.reason && !diagnosis->why.note;

    fprintf(file, "  not safe%s (%s case%s, %s)\n    %s\n", extent_of(&actions, tried),
            with_commas(failures->count), plural(failures->count),
            first->outcome == OUTCOME_WRONG ? "wrong data" : rc_outcome_names[first->outcome],
            is_known
                ? format("%s: %s", or_else(diagnosis->why.name, "known"), diagnosis->why.reason)
                : format("%s: %s", first->id, or_else(diagnosis->worst.message, "")));
    fprintf(file, "    workaround: %s\n",
            or_else(is_known ? diagnosis->why.avoid : NULL, "none is known"));
    free(actions.items);
}

static void write_hazards(const struct run *run, const struct result_list *tried,
                          const struct strings *actions, const char *where, FILE *file)
{
    struct groups groups = {0};
    struct table indexes = {0};

    FOR_EACH (result, tried) {
        if (!is_unsafe(*result))
            continue;
        size_t *index = table_at(&indexes, cause_key(*result));
        if (!*index) {
            PUSH(&groups, (struct group){0});
            *index = groups.count;
        }
        struct group *group = AT_POSITION(&groups, *index);
        PUSH(&group->results, *result);
    }
    FOR_EACH (group, &groups)
        write_hazard(run, &group->results, actions, where, file);
    groups_free(&groups);
    table_free(&indexes);
}

static void write_stack(const struct run *run, const struct stack *stack, const char *where,
                        FILE *file)
{
    struct result_list tried = {0};
    struct result_list passed = {0};
    struct result_list doubtful = {0};

    FOR_EACH (result, &run->results) {
        if (!equal(result->transport, stack->transport) ||
            (result->outcome != OUTCOME_PASS && !is_in_doubt(result)))
            continue;
        struct result_list *list = is_in_doubt(result) ? &doubtful : &passed;
        PUSH(list, result);
        PUSH(&tried, result);
    }
    const struct strings actions[] = {actions_in(run, &tried, where),
                                      actions_in(run, &passed, where),
                                      actions_in(run, &doubtful, where)};
    if (doubtful.count > 0) {
        const char *ways = ways_out(&actions[1], &actions[2]);
        fprintf(file, "%s: NOT SAFE for %s: %s of %s cases pass\n", stack->transport, where,
                with_commas(passed.count), with_commas(tried.count));
        write_hazards(run, &tried, actions, where, file);
        if (*ways)
            fprintf(file, "  safe with %s, in the cases that were run\n", ways);
    } else if (passed.count == 0 || stack->problem || !run->complete) {
        fprintf(file, "%s: NO VERDICT for %s: it was not tested in full\n", stack->transport,
                where);
    } else {
        fprintf(file, "%s: safe for %s, as far as tested: all %s cases pass\n", stack->transport,
                where, with_commas(passed.count));
    }
    write_limits(actions, where, file);
    for (size_t i = 0; i < COUNT(actions); i++)
        free(actions[i].items);
    free(tried.items);
    free(passed.items);
    free(doubtful.items);
}

void safety_write(const struct run *run, const char *where, FILE *file)
{
    fputc('\n', file);
    FOR_EACH (stack, &run->stacks)
        if (stack_is_usable(stack))
            write_stack(run, stack, printable(where), file);
}
