#include "harness/judge/exposure.h"

#include "common/traits.h"
#include "harness/model/use.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SITES = 3 };

struct program {
    const char *id;
    const char *flags;
    struct uses uses;
    bool seen;
    bool whole; /* in some launch, the layer saw all that it did */
};

static struct program program_of(const struct run *run, const struct stack *stack)
{
    struct program program = {0};

    FOR_EACH (seen, &run->observations) {
        const char *uses = details_of(seen)->uses;
        if (!uses || !equal(seen->transport, stack->transport))
            continue;
        program.id = seen->id;
        program.flags = or_else(details_of(seen)->flags, "");
        if (equal(uses, uses_unseen))
            continue;
        program.seen = true;
        program.whole = program.whole || !ends_with(uses, uses_cut_short);
        uses_add(&program.uses, uses);
    }
    return program;
}

static bool meets(const struct use *use, const char *part)
{
    return rc_condition_holds(intern_part(part, rc_action_length(part)), use->traits);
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

static struct strings sites_that_trigger(const struct rule *rule, const struct program *program)
{
    const struct entry *entry = rule->entry;
    struct strings sites = {0};

    if (!rule->this_version || !entry_is_a_bug(entry) ||
        !patterns_allow(&entry->cases, program->id) || any_matches(&entry->excepted, program->id))
        return sites;
    FOR_EACH (use, &program->uses)
        FOR_EACH (trigger, &rule->triggers)
            if (trigger->at_stack_ranks && triggers(&program->uses, use, trigger->traits))
                add_once(&sites, format("%s at %s", use->call, use->site));
    return sites;
}

static const char *symptom_of(const struct entry *entry)
{
    static const struct {
        enum outcome outcome;
        const char *words;
    } symptoms[] = {{OUTCOME_WRONG, "wrong data"},
                    {OUTCOME_CRASH, "a crash"},
                    {OUTCOME_HANG, "a hang"},
                    {OUTCOME_ERROR, "an error from MPI"},
                    {OUTCOME_LEAK, "a leak"}};
    struct strings words = {0};

    for (size_t i = 0; i < COUNT(symptoms); i++)
        if (entry_has_symptom(entry, symptoms[i].outcome))
            PUSH(&words, symptoms[i].words);
    FOR_EACH (kind, &entry->kinds)
        add_once(&words, is_leak_kind(*kind) ? "a leak" : "a memory error in the library");
    const bool silent =
        entry->outcomes == 1U << OUTCOME_WRONG && entry_has_symptom(entry, OUTCOME_WRONG);
    const char *symptom = format("%s%s%s", join(&words, " or "), silent ? ", silently" : "",
                                 entry->intermittent ? ", at times" : "");
    free(words.items);
    return symptom;
}

static void describe_bug(struct text *text, const struct rule *rule, const struct strings *sites)
{
    const struct entry *entry = rule->entry;

    text_add(text, "    %s: %s%s\n", entry->name, symptom_of(entry),
             rule->presumed ? " (presumed; it was seen on other releases)" : "");
    for (size_t i = 0; i < sites->count && i < MOST_SITES; i++)
        text_add(text, "      %s\n", sites->items[i]);
    if (sites->count > MOST_SITES)
        text_add(text, "      and %zu more\n", sites->count - MOST_SITES);
    text_add(text, "      %s%s%s\n", entry->reason, entry->link ? " " : "",
             or_else(entry->link, ""));
    text_add(text, "      workaround: %s\n", or_else(entry->avoid, "none is known."));
}

/* Those that give wrong data come first, since nothing else will tell of them. */
static struct strings describe_bugs(struct text *text, const struct rules *rules,
                                    const struct program *program)
{
    struct strings names = {0};

    for (int wrong = 1; wrong >= 0; wrong--) {
        FOR_EACH (rule, rules) {
            if (entry_lists(rule->entry, OUTCOME_WRONG) != wrong)
                continue;
            struct strings sites = sites_that_trigger(rule, program);
            if (sites.count > 0 && !contains(&names, rule->entry->name)) {
                PUSH(&names, rule->entry->name);
                describe_bug(text, rule, &sites);
            }
            free(sites.items);
        }
    }
    return names;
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

/* The layer does not see what goes on in a binding, so it cannot rule out these bugs. */
static bool describe_binding_bugs(struct text *text, const struct rules *rules,
                                  const struct program *program)
{
    struct strings names = {0};

    FOR_EACH (rule, rules)
        FOR_EACH (trigger, &rule->triggers)
            if (rule->this_version && asks_for_loaded_binding(trigger->traits, &program->uses))
                add_once(&names, rule->entry->name);
    if (names.count > 0)
        text_add(text,
                 "  NOT CHECKED: its Fortran bindings have known bugs, which \"rmacheck bugs\" "
                 "describes: %s\n",
                 join(&names, " "));
    free(names.items);
    return names.count > 0;
}

/* Returns the key's last value, so that a large-count call goes by its plain name. The value
 * "other" counts as none, because no case of the suite has it. */
static const char *value_of(const char *traits, const char *key)
{
    const char *value = NULL;

    for (struct rc_trait trait; rc_trait_next(&traits, &trait);)
        if (rc_trait_has_key(&trait, key))
            value = intern_part(trait.value, trait.value_length);
    return equal(value, "other") ? NULL : value;
}

/* The suite varies the type and the operator on plain elements, and the layout on one type. */
static const char *family_of(const struct use *use)
{
    const char *call = value_of(use->traits, "call");

    return call ? format("%s%s", call, value_of(use->traits, "layout") ? " layout" : "") : NULL;
}

static const char *condition_for(const struct uses *uses, const char *family)
{
    struct strings keys = split(ends_with(family, " layout") ? "call layout flavour sync"
                                                             : "call op type flavour sync",
                                " ");
    struct text condition = {0};

    FOR_EACH (key, &keys) {
        struct strings values = {0};
        FOR_EACH (use, uses)
            if (equal(family_of(use), family) && value_of(use->traits, *key))
                add_once(&values, value_of(use->traits, *key));
        if (values.count > 0)
            text_add(&condition, "%s%s=%s", condition.count ? " " : "", *key, join(&values, "|"));
        free(values.items);
    }
    free(keys.items);
    return text_finish(&condition);
}

static void suggest_cases(struct text *text, const struct program *program)
{
    const struct uses *uses = &program->uses;
    struct strings families = {0};

    FOR_EACH (use, uses)
        if (family_of(use))
            add_once(&families, family_of(use));
    if (families.count > 0)
        text_add(text, "  to test the calls that it makes:\n");
    FOR_EACH (family, &families)
        text_add(text, "    rmacheck run --no-expected %s --where %s\n", program->flags,
                 shell_quote(condition_for(uses, *family)));
    free(families.items);
}

static bool knows_any_bug(const struct rules *rules)
{
    FOR_EACH (rule, rules)
        if (rule->this_version && rule->entry->conditions.count > 0)
            return true;
    return false;
}

static const char *headline(const struct rules *rules, const struct program *program, size_t bugs,
                            bool has_unchecked)
{
    const char *extent = program->whole ? "" : ", as far as it got";

    if (bugs > 0)
        return format("WARNING: its calls can trigger %zu known bug%s of this stack%s", bugs,
                      plural(bugs), extent);
    if (!knows_any_bug(rules))
        return "no bugs are on record for this stack, so its calls were held against none";
    if (has_unchecked)
        return format(
            "its calls were checked only below the Fortran bindings, and are clear there%s",
            extent);
    return format("the calls that it made trigger no known bug of this stack%s", extent);
}

void exposure_judge(const struct run *run, struct stack *stack, const struct rules *rules)
{
    struct program program = program_of(run, stack);
    struct text bugs = {0};
    struct text advice = {0};

    stack->touched_bugs = stack->advice = NULL;
    stack->calls_unseen = program.id && !program.seen;
    if (stack->calls_unseen)
        stack->advice =
            "  CALLS NOT SEEN: no process started MPI through the shared library, so "
            "known bugs and MPI_Finalize were not checked.\n  The program may be linked "
            "statically, use bindings that go past the C functions, or not use MPI.\n";
    if (!program.seen)
        return;
    struct strings names = describe_bugs(&bugs, rules, &program);
    const bool has_unchecked = describe_binding_bugs(&bugs, rules, &program);
    text_add(&advice, "  %s\n%s", headline(rules, &program, names.count, has_unchecked),
             text_finish(&bugs));
    suggest_cases(&advice, &program);
    stack->touched_bugs = or_else(join(&names, " "), NULL);
    stack->advice = printable(text_finish(&advice));
    free(names.items);
    free(program.uses.items);
}
