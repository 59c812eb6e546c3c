#include "harness/judge/hints.h"

#include "common/traits.h"
#include "harness/judge/explain.h"

#include <stdlib.h>

static bool may_end_launch(const struct entry *entry)
{
    return entry_lists(entry, OUTCOME_CRASH) || entry_lists(entry, OUTCOME_HANG) ||
           entry_lists(entry, OUTCOME_ERROR) || any_matches(&entry->checks, "overrun");
}

/* A case that may hang must go with the others that may, whatever else it may do. */
const struct rule *hint_expected_fatal(const struct rules *rules, const struct test_case *each,
                                       enum pass pass)
{
    const struct rule *found = NULL;

    FOR_EACH (rule, rules)
        if ((!found || (hint_is_hang(rule) && !hint_is_hang(found))) && rule->this_version &&
            may_end_launch(rule->entry) && rule->entry->passes >> pass & 1 &&
            rule_covers(rule, each))
            found = rule;
    return found;
}

bool hint_is_hang(const struct rule *rule)
{
    return rule && entry_lists(rule->entry, OUTCOME_HANG);
}

uint64_t hint_leak_entries(const struct rules *rules, const struct test_case *each)
{
    uint64_t hash = 0;

    FOR_EACH (rule, rules)
        if (rule->this_version && rule->entry->kinds.count > 0 && rule_covers(rule, each))
            hash = hash_text(hash, rule->entry->location);
    return hash;
}

bool hint_is_new(const struct rules *rules, const struct run *run, const struct observation *seen)
{
    FOR_EACH (failure, &details_of(seen)->failures) {
        const struct test_case each = case_as_run(run, seen->transport, seen->id);
        if (explain_failure(rules, &each, seen, failure).verdict == VERDICT_NEW)
            return true;
    }
    return false;
}

/* What a generated step would have to share with the case's first call, to resemble it. */
static const char *resemblance(const struct test_case *each)
{
    static const char *const keys[] = {"call", "op", "type", "flavour", "layout", "assert", "comm"};
    const char *traits = each->traits;
    struct text condition = {0};

    for (struct rc_trait trait; rc_trait_next(&traits, &trait);) {
        for (size_t i = 0; i < COUNT(keys); i++)
            if (rc_trait_has_key(&trait, keys[i]))
                text_add(&condition, " %.*s", (int)(traits - trait.key), trait.key);
        if (rc_trait_has_key(&trait, "bytes")) {
            text_add(&condition, " bytes=%.*s..", (int)trait.value_length, trait.value);
            return format("steer%s", text_finish(&condition));
        }
    }
    text_clear(&condition);
    return NULL;
}

static void steer_by_ids(struct strings *lines, const struct rule *rule, const struct plan *catalog)
{
    struct strings flavours = {0};

    for (size_t i = 0; i < FLAVOUR_COUNT; i++)
        if (rule->flavours[i])
            PUSH(&flavours, flavour_names[i]);
    PUSH(lines, format("avoid %s %s", join(&flavours, ","), join(&rule->entry->cases, " ")));
    FOR_EACH (each, catalog)
        if (rule_covers(rule, each) && resemblance(each))
            add_once(lines, resemblance(each));
    free(flavours.items);
}

const char *hint_steering(const struct rules *rules, const struct plan *catalog)
{
    struct strings lines = {0};

    FOR_EACH (rule, rules) {
        /* A leak changes no value, and is better tested than avoided. */
        if (!rule->this_version || !(rule->entry->outcomes & ~(1U << OUTCOME_LEAK)))
            continue;
        if (rule->entry->cases.count > 0)
            steer_by_ids(&lines, rule, catalog);
        FOR_EACH (trigger, &rule->triggers)
            if (trigger->at_stack_ranks && rule->entry->cases.count == 0)
                PUSH(&lines, format("steer %s", trigger->traits));
    }
    PUSH(&lines, "");
    const char *text = join(&lines, "\n");
    free(lines.items);
    return text;
}
