#include "harness/report/safety.h"

#include "common/traits.h"
#include "harness/judge/causes.h"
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

static struct strings values_in(const struct run *run, const struct result_list *results,
                                const char *key)
{
    struct strings values = {0};

    FOR_EACH (result, results)
        for (const char *action = run_case(run, (*result)->id)->each.traits; action;
             action = rc_action_next(action))
            for (struct rc_trait trait; rc_trait_next(&action, &trait);)
                if (rc_trait_has_key(&trait, key))
                    add_once(&values, intern_part(trait.value, trait.value_length));
    return values;
}

static const char *word_of(const char *key, struct strings *values)
{
    const bool is_cut = values->count > MOST_VALUES;

    values->count = is_cut ? MOST_VALUES : values->count;
    return format("%s=%s%s", key, join(values, "|"), is_cut ? "|..." : "");
}

/* For each choice, the values of `some` that `others` lacks. */
static const char *values_apart(const struct run *run, const struct result_list *some,
                                const struct result_list *others)
{
    struct text text = {0};

    for (size_t i = 0; i < COUNT(choices); i++) {
        struct strings values = values_in(run, some, choices[i]);
        struct strings taken = values_in(run, others, choices[i]);
        size_t kept = 0;
        FOR_EACH (value, &values)
            if (!contains(&taken, *value))
                values.items[kept++] = *value;
        values.count = kept;
        if (kept > 0)
            text_add(&text, "%s%s", text.count ? ", or " : "", word_of(choices[i], &values));
        free(values.items);
        free(taken.items);
    }
    return text_finish(&text);
}

/* The choices on which the failures have fewer values than were tried. */
static const char *extent_of(const struct run *run, const struct result_list *failures,
                             const struct result_list *tried)
{
    struct text text = {0};

    for (size_t i = 0; i < COUNT(choices); i++) {
        struct strings values = values_in(run, failures, choices[i]);
        struct strings all = values_in(run, tried, choices[i]);
        if (values.count > 0 && values.count < all.count)
            text_add(&text, " %s", word_of(choices[i], &values));
        free(values.items);
        free(all.items);
    }
    return text.count ? format(" with%s", text_finish(&text)) : "";
}

static void write_hazard(const struct run *run, const struct result_list *failures,
                         const struct result_list *tried, FILE *file)
{
    const struct result *first = failures->items[0];
    const struct diagnosis *diagnosis = diagnosis_of(first);
    const bool is_known = diagnosis->why.reason && !diagnosis->why.note;

    fprintf(file, "  not safe%s (%s case%s, %s)\n    %s\n", extent_of(run, failures, tried),
            with_commas(failures->count), plural(failures->count),
            first->outcome == OUTCOME_WRONG ? "wrong data" : rc_outcome_names[first->outcome],
            is_known
                ? format("%s: %s", or_else(diagnosis->why.name, "known"), diagnosis->why.reason)
                : format("%s: %s", first->id, or_else(diagnosis->worst.message, "")));
    fprintf(file, "    workaround: %s\n",
            or_else(is_known ? diagnosis->why.avoid : NULL, "none is known"));
}

static void write_hazards(const struct run *run, const struct result_list *tried, FILE *file)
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
        write_hazard(run, &group->results, tried, file);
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
    if (doubtful.count > 0) {
        fprintf(file, "%s: NOT SAFE for %s: %s of %s cases pass\n", stack->transport, where,
                with_commas(passed.count), with_commas(tried.count));
        write_hazards(run, &tried, file);
        if (*values_apart(run, &passed, &doubtful))
            fprintf(file, "  safe with %s\n", values_apart(run, &passed, &doubtful));
    } else if (passed.count == 0 || stack->problem || !run->complete) {
        fprintf(file, "%s: NO VERDICT for %s: it was not tested in full\n", stack->transport,
                where);
    } else {
        fprintf(file, "%s: safe for %s: all %s cases pass\n", stack->transport, where,
                with_commas(passed.count));
    }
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
