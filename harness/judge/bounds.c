#include "harness/judge/bounds.h"

#include "common/traits.h"

#include <stdlib.h>
#include <string.h>

/* These follow from other traits, so a condition is as narrow without them. */
static const char derived_keys[] = " runner effect fetches request class width signed padded bytes "
                                   "piece pieces derived scattered shifted layout ";

/* Adds the values that the first action of `traits` has for the key. Returns whether it has any. */
static bool add_values(struct strings *values, const char *traits, const char *key)
{
    bool found = false;

    for (struct rc_trait trait; rc_trait_next(&traits, &trait);) {
        if (!rc_trait_has_key(&trait, key))
            continue;
        found = true;
        for (const char *value = trait.value; value < traits; value += strcspn(value, "| ") + 1)
            add_once(values, intern_part(value, strcspn(value, "| ")));
    }
    return found;
}

/* Returns the narrowest condition that covers both `condition` and the case with these traits. */
static const char *widened(const char *condition, const char *traits)
{
    struct strings keys = {0};
    struct text text = {0};
    const char *rest = condition;

    for (struct rc_trait word; rc_trait_next(&rest, &word);)
        add_once(&keys, intern_part(word.key, word.key_length));
    FOR_EACH (key, &keys) {
        struct strings values = {0};
        add_values(&values, condition, *key);
        if (add_values(&values, traits, *key) && !strstr(derived_keys, format(" %s ", *key)))
            text_add(&text, "%s%s=%s", text.count ? " " : "", *key, join(&values, "|"));
        free(values.items);
    }
    free(keys.items);
    return text_finish(&text);
}

static bool any_meets(const char *condition, const struct strings *cases)
{
    FOR_EACH (traits, cases)
        if (rc_condition_holds(condition, *traits))
            return true;
    return false;
}

static bool is_met(const struct strings *conditions, const char *traits)
{
    FOR_EACH (condition, conditions)
        if (rc_condition_holds(*condition, traits))
            return true;
    return false;
}

static bool extend_to_cover(struct strings *conditions, const char *traits,
                            const struct strings *passes)
{
    FOR_EACH (condition, conditions) {
        const char *wider = widened(*condition, traits);
        if (*wider && !any_meets(wider, passes)) {
            *condition = wider;
            return true;
        }
    }
    PUSH(conditions, widened(traits, traits));
    return **LAST(conditions) && !any_meets(*LAST(conditions), passes);
}

/* A run has thousands of passes, and testing each condition against all of them is slow. Only those
 * that meet the one condition that covers all failures can meet a narrower one. */
static struct strings near_passes(const struct strings *failures, const struct strings *passes)
{
    const char *all = failures->items[0];
    struct strings near = {0};

    FOR_EACH (traits, failures)
        all = widened(all, *traits);
    FOR_EACH (traits, passes)
        if (*traits && rc_condition_holds(all, *traits))
            PUSH(&near, *traits);
    return near;
}

struct strings bounding_conditions(const struct strings *failures, const struct strings *passes)
{
    struct strings near = near_passes(failures, passes);
    struct strings conditions = {0};

    FOR_EACH (traits, failures) {
        if (!is_met(&conditions, *traits) && !extend_to_cover(&conditions, *traits, &near)) {
            conditions.count = 0;
            break;
        }
    }
    free(near.items);
    return conditions;
}
