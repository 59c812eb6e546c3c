#include "harness/judge/rules.h"

#include "common/traits.h"
#include "harness/base/ranges.h"
#include "harness/detect/transport.h"
#include "harness/judge/releases.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool patterns_allow(const struct strings *patterns, const char *text)
{
    return patterns->count == 0 || any_matches(patterns, lower_case(or_else(text, "")));
}

/* A site's entry holds on the transports that it names and on no others, because the site has seen
 * the bug only there. */
static bool is_for_transport(const struct entry *entry, const struct stack *stack)
{
    bool fits = patterns_allow(&entry->transports, stack->transport) ||
                patterns_allow(&entry->transports, base_transport(stack->transport));

    if (fits || !entry->shipped)
        return fits;
    struct strings others = transports_with_carrier_of(stack);
    FOR_EACH (other, &others)
        fits = fits || patterns_allow(&entry->transports, *other);
    free(others.items);
    return fits;
}

static bool holds_on(const struct entry *entry, const struct stack *stack)
{
    return is_for_transport(entry, stack) && patterns_allow(&entry->arches, stack->arch) &&
           ranges_include(&entry->np, format("%" PRIu64, stack->np)) &&
           ranges_include(&entry->nodes, format("%" PRIu64, stack->nodes)) &&
           (!entry->build || strcasestr(or_else(stack->library, ""), entry->build));
}

static bool holds_for(const struct entry *entry, const struct carrier *carrier)
{
    const char *facts = or_else(carrier->facts, "");

    return rc_condition_holds(entry->component, facts) &&
           !(entry->cure && rc_condition_holds(format("variant=%s", entry->cure), facts));
}

static const char *facts_of(const struct stack *stack, size_t flavour)
{
    return format("np=%" PRIu64 " transport=%s version=%s %s", stack->np,
                  base_transport(stack->transport), stack->version,
                  or_else(stack->carriers[flavour].facts, ""));
}

/* A word is about the stack if the probe found a fact with its key. A flavour of window that the
 * stack cannot make lacks some facts, so all flavours are asked. */
static bool is_about_stack(const char *word, const struct stack *stack)
{
    const char *any_value = format("%.*s=*", (int)strcspn(word, "!="), word);
    bool is_fact = false;

    for (size_t i = 0; i < FLAVOUR_COUNT && !is_fact; i++)
        is_fact = rc_condition_holds(any_value, facts_of(stack, i));
    return is_fact && !equal(word, "+") && !equal(any_value, "flavour=*");
}

/* A case without a window counts as one with a created window, as it does for its path. */
static const char *flavour_word(const bool allowed[FLAVOUR_COUNT])
{
    struct text word = {0};

    for (size_t i = 1; i < FLAVOUR_COUNT; i++)
        if (allowed[i] != allowed[FLAVOUR_CREATE])
            text_add(&word, "%s%s",
                     word.count                ? "|"
                     : allowed[FLAVOUR_CREATE] ? " flavour!="
                                               : " flavour=",
                     flavour_names[i]);
    return text_finish(&word);
}

/* A fact such as osc=rdma may hold for one flavour of window and not for another. So the words of
 * `line` that are about the stack are replaced by one that lists the flavours for which they hold.
 */
static void add_trigger(struct rule *rule, const char *written, const char *line,
                        const struct stack *stack)
{
    struct strings words = split(line, " ");
    struct text traits = {0};
    struct text ranks = {0};
    bool allowed[FLAVOUR_COUNT];
    bool any = false;

    memcpy(allowed, rule->flavours, sizeof allowed);
    FOR_EACH (word, &words) {
        if (starts_with(*word, "np=") || starts_with(*word, "np!=")) {
            text_add(&ranks, " %s", *word);
            continue;
        }
        const bool about_stack = is_about_stack(*word, stack);
        if (!about_stack)
            text_add(&traits, "%s%s", traits.count ? " " : "", *word);
        for (size_t i = 0; about_stack && i < FLAVOUR_COUNT; i++)
            allowed[i] = allowed[i] && rc_condition_holds(*word, facts_of(stack, i));
    }
    for (size_t i = 0; i < FLAVOUR_COUNT; i++)
        any = any || allowed[i];
    text_add(&traits, "%s", flavour_word(allowed));
    free(words.items);
    const char *condition = text_finish(&traits);
    const bool holds = rc_condition_holds(text_view(&ranks), facts_of(stack, FLAVOUR_CREATE));
    const struct trigger trigger = {written, condition, text_finish(&ranks), holds};
    if (any)
        PUSH(&rule->triggers, trigger);
}

/* Data crosses the transport unless the origin can reach it through memory. These are the ways in
 * which it cannot, and the first is what "crosses=always" stands for:
 * - the peer's window is made of the program's own memory, which no other process has mapped;
 * - the window spans nodes, where even a call to self may use the network, to stay atomic;
 * - the library has allocated the peer's window, but not in a shared mapping. */
static const char *const crossings[] = {"target=peer flavour=create|dynamic",
                                        "nodes=many flavour!=shared",
                                        "target=peer flavour=allocate memory=private np=2.."};

struct strings expand_crosses(const char *condition)
{
    struct strings lines = {0};
    const char *rest = condition;

    for (struct rc_trait word; rc_trait_next(&rest, &word);) {
        if (!rc_trait_has_key(&word, "crosses"))
            continue;
        for (size_t i = 0; i < (starts_with(word.value, "yes") ? COUNT(crossings) : 1); i++)
            PUSH(&lines,
                 format("%.*s%s%s", (int)(word.key - condition), condition, crossings[i], rest));
        return lines;
    }
    PUSH(&lines, condition);
    return lines;
}

/* A variant takes other code paths, so what is fixed on its transport says nothing about it. */
static const struct entry *fix_of(const struct entry *bug, const struct entries *entries,
                                  const struct stack *stack)
{
    FOR_EACH (fix, entries)
        if (fix->kind == ENTRY_GONE && entry_has_a_name(bug, &fix->cases) && holds_on(fix, stack) &&
            ranges_include(&fix->versions, stack->version) &&
            (!stack_is_variant(stack) || any_matches(&fix->transports, stack->transport)))
            return fix;
    return NULL;
}

/* A variant may start parts of the library that a shipped baseline has not seen. */
static bool is_unmeasured_baseline(const struct entry *entry, const struct stack *stack)
{
    return entry->kind == ENTRY_BASELINE && entry->shipped && !entry->exact &&
           stack_is_variant(stack);
}

struct rules rules_for(struct entries entries, const struct stack *stack)
{
    const char *built_on = library_identify(or_else(stack->library, "")).built_on;
    struct rules rules = {.entries = entries};

    FOR_EACH (entry, &entries) {
        const enum presence presence =
            entry_presence(entry, entry->inherited ? built_on : stack->version);
        const struct entry *fix =
            presence == PRESENCE_PRESUMED ? fix_of(entry, &entries, stack) : NULL;
        struct rule rule = {entry, .this_version = presence != PRESENCE_NONE && !fix,
                            .presumed = presence == PRESENCE_PRESUMED && !fix, .fixed_here = fix};
        bool applies = false;
        for (size_t i = 0; i < FLAVOUR_COUNT; i++) {
            rule.flavours[i] = holds_on(entry, stack) && holds_for(entry, &stack->carriers[i]);
            applies = applies || rule.flavours[i];
        }
        if (!applies || entry->kind == ENTRY_GONE || is_unmeasured_baseline(entry, stack))
            continue;
        FOR_EACH (condition, &entry->conditions) {
            struct strings lines = expand_crosses(*condition);
            FOR_EACH (line, &lines)
                add_trigger(&rule, *condition, *line, stack);
            free(lines.items);
        }
        PUSH(&rules, rule);
    }
    return rules;
}

void rules_free(struct rules *rules)
{
    FOR_EACH (rule, rules)
        free(rule->triggers.items);
    free(rules->items);
    entries_free(&rules->entries);
    *rules = (struct rules){0};
}

bool rule_can_show(const struct rule *rule)
{
    return rule->this_version && entry_is_a_bug(rule->entry) &&
           (rule->entry->conditions.count == 0 || rule->triggers.count > 0);
}

bool trigger_is_met(const struct trigger *trigger, const struct test_case *each)
{
    if (!each->traits || !rc_condition_holds(trigger->traits, each->traits))
        return false;
    return each->ranks ? rc_condition_holds(trigger->ranks, format("np=%" PRIu64, each->ranks))
                       : trigger->at_stack_ranks;
}

bool entry_takes_id(const struct entry *entry, const char *id)
{
    return (entry->cases.count == 0 || any_matches(&entry->cases, id)) &&
           !any_matches(&entry->excepted, id);
}

bool rule_covers_id(const struct rule *rule, const struct test_case *each)
{
    return rule->flavours[each->flavour] && entry_takes_id(rule->entry, each->id);
}

bool rule_covers(const struct rule *rule, const struct test_case *each)
{
    if (rule->entry->conditions.count == 0)
        return rule_covers_id(rule, each);
    FOR_EACH (trigger, &rule->triggers)
        if (trigger_is_met(trigger, each))
            return entry_takes_id(rule->entry, each->id);
    return false;
}

struct test_case case_as_run(const struct run *run, const char *transport, const char *id)
{
    const struct case_file *file = run_case(run, id);
    struct test_case each = file ? file->each : (struct test_case){.id = id};

    FOR_EACH_OBSERVATION (seen, run, file, transport)
        each.traits = or_else(details_of(seen)->traits, each.traits);
    return each;
}

const char *why_not_here(const struct rule *rule)
{
    return rule->fixed_here
               ? format("it was fixed here (%s), and is back", rule->fixed_here->location)
               : entry_releases(rule->entry);
}

struct explanation explanation_from(const struct rule *rule, const char *note)
{
    const struct entry *entry = rule->entry;

    return (struct explanation){
        .reason = entry->reason,
        .link = entry->link,
        .entry = entry->location,
        .name = entry->name,
        .avoid = entry->avoid,
        .whose = entry->whose == WHOSE_LIBRARY ? NULL : whose_names[entry->whose],
        .note = note,
        .presumed = rule->presumed,
        .intermittent = entry->intermittent,
        .by_site = !entry->shipped,
    };
}
