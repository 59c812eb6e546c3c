#include "harness/judge/exposure.h"

#include "common/traits.h"

#include <string.h>

struct exposure exposure_of(const struct run *run, const struct stack *stack)
{
    struct exposure exposure = {0};

    FOR_EACH (seen, &run->observations) {
        const char *uses = details_of(seen)->uses;
        if (!uses || !equal(seen->transport, stack->transport) ||
            starts_with(seen->id, REPLAY_PREFIX))
            continue;
        exposure.id = seen->id;
        if (equal(uses, uses_unseen))
            continue;
        exposure.seen = true;
        exposure.whole = exposure.whole || !ends_with(uses, uses_cut_short);
        uses_add(&exposure.uses, uses);
    }
    return exposure;
}

/* A call to MPI_PROC_NULL returns at once, so it meets only a condition that asks for such calls.
 */
static bool meets(const struct use *use, const char *part)
{
    const char *condition = intern_part(part, rc_action_length(part));

    return rc_condition_holds(condition, use->traits) &&
           (strstr(condition, "nothing=") || !rc_condition_holds("nothing=proc_null", use->traits));
}

/* Each further part of a condition needs a call of its own, which may come from the same call site.
 */
static bool has_other_call(const struct uses *uses, const struct use *first, const char *part)
{
    const bool repeats = rc_condition_holds("made=2..", first->traits) ||
                         rc_condition_holds("finish=later", first->traits);

    FOR_EACH (use, uses)
        if ((repeats || !equal(use->site, first->site)) && meets(use, part))
            return true;
    return false;
}

static bool triggers(const struct uses *uses, const struct use *use, const char *condition)
{
    bool holds = meets(use, condition);

    for (const char *part = condition; holds && (part = rc_action_next(part));)
        holds = has_other_call(uses, use, part);
    return holds;
}

struct strings sites_that_meet(const struct exposure *exposure, const struct rule *rule,
                               const struct trigger *trigger)
{
    struct strings sites = {0};

    if (!rule_can_show(rule) || !trigger->at_stack_ranks ||
        !entry_takes_id(rule->entry, exposure->id))
        return sites;
    FOR_EACH (use, &exposure->uses)
        if (triggers(&exposure->uses, use, trigger->traits))
            add_once(&sites, use_name(use));
    return sites;
}

static bool asks_for_loaded_binding(const char *condition, const struct uses *uses)
{
    for (struct rc_trait word; rc_trait_next(&condition, &word);) {
        if (!rc_trait_has_key(&word, "binding"))
            continue;
        FOR_EACH (use, uses)
            if (meets(use, format("binding=%s", intern_part(word.value, word.value_length))))
                return true;
    }
    return false;
}

struct strings bugs_of_bindings(const struct exposure *exposure, const struct rules *rules)
{
    struct strings names = {0};

    FOR_EACH (rule, rules)
        FOR_EACH (trigger, &rule->triggers)
            if (rule->this_version && asks_for_loaded_binding(trigger->traits, &exposure->uses))
                add_once(&names, rule->entry->name);
    return names;
}
