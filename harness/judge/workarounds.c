#include "harness/judge/workarounds.h"

#include "common/traits.h"
#include "harness/base/definitions.h"
#include "harness/detect/transport.h"

#include <stdlib.h>
#include <string.h>

/* Entries are loaded before a release is known, so this goes by the library's name alone. A variant
 * can have a definition for each component. The first whose "with" line holds for `facts` is taken,
 * or else the first of all. */
static bool find_variant(const char *name, const char *mpi, const char *facts,
                         struct transport *variant)
{
    const struct block *library = definition_named("library", mpi);
    const struct blocks blocks = definitions_of("variant");
    const struct block *found = NULL;

    FOR_EACH (block, &blocks) {
        const char *wanted = or_else(block_value(block, "for"), mpi);
        if (!equal(block->head.value, name) ||
            !(equal(wanted, mpi) || (library && equal(wanted, block_value(library, "like")))))
            continue;
        const bool fits = rc_condition_holds(or_else(block_value(block, "with"), ""), facts);
        if (!found || fits)
            found = block;
        if (fits)
            break;
    }
    if (found)
        transport_apply(variant, found, "");
    free(blocks.items);
    return found != NULL;
}

struct settings settings_of_variant(const char *variant, const char *mpi, const char *facts)
{
    struct transport found = {0};

    find_variant(variant, mpi, facts, &found);
    free(found.shows.items);
    return found.settings;
}

const char *settings_as_flags(const struct settings *settings, const char *mca_option)
{
    struct strings words = {0};

    FOR_EACH (setting, &settings->mca) {
        if (!mca_option)
            break;
        PUSH(&words, mca_option);
        PUSH(&words, intern_part(*setting, strcspn(*setting, "=")));
        PUSH(&words, strchr(*setting, '=') + 1);
    }
    if (settings->env.count > 0 || (!mca_option && settings->mca.count > 0))
        PUSH(&words, "env");
    FOR_EACH (setting, &settings->mca)
        if (!mca_option)
            PUSH(&words, mca_variable(*setting));
    add_all(&words, &settings->env);
    const char *flags = shell_join(&words);
    free(words.items);
    return flags;
}

void check_cures(const struct entries *entries, const char *mpi)
{
    FOR_EACH (entry, entries) {
        struct transport variant = {0};
        if (entry->cure && !find_variant(entry->cure, mpi, "", &variant))
            die(STATUS_USAGE, "%s: cure %s: no variant of %s has that name", entry->location,
                printable(entry->cure), mpi);
        transport_free(&variant);
    }
}

static bool needs_variant(const char *condition, const char *variant)
{
    for (struct rc_trait word; rc_trait_next(&condition, &word);)
        if (rc_trait_has_key(&word, "variant") && !word.negated &&
            rc_condition_holds(format("variant=%.*s", (int)word.value_length, word.value),
                               format("variant=%s", variant)))
            return true;
    return false;
}

struct strings bugs_brought_by(const struct entries *entries, const char *variant)
{
    struct strings names = {0};

    FOR_EACH (entry, entries) {
        bool needs = needs_variant(entry->component, variant);
        FOR_EACH (condition, &entry->conditions)
            needs = needs || needs_variant(*condition, variant);
        if (needs && entry->name && entry_is_a_bug(entry))
            add_once(&names, entry->name);
    }
    return names;
}

static const char *cure_in_words(const struct entries *entries, const char *cure, const char *mpi)
{
    struct settings settings = settings_of_variant(cure, mpi, "");
    struct strings brought = bugs_brought_by(entries, cure);
    struct text text = {0};

    text_add(&text, "Run with %s",
             or_else(settings_as_flags(&settings, "--mca"), format("the variant %s", cure)));
    if (brought.count > 0)
        text_add(&text, ", which lets more calls trigger %s", join(&brought, " and "));
    free(settings.mca.items);
    free(settings.env.items);
    free(brought.items);
    return printable(format("%s.", text_finish(&text)));
}

void describe_cures(struct entries *entries, const char *mpi)
{
    FOR_EACH (entry, entries)
        if (entry->cure)
            entry->avoid = format("%s%s%s", cure_in_words(entries, entry->cure, mpi),
                                  entry->avoid ? " Otherwise: " : "", or_else(entry->avoid, ""));
}

static bool has_key_of(const char *condition, const struct rc_trait *wanted)
{
    const char *key = intern_part(wanted->key, wanted->key_length);

    for (struct rc_trait word; rc_trait_next(&condition, &word);)
        if (rc_trait_has_key(&word, key))
            return true;
    return false;
}

/* The trigger, with the words of `instead` in place of those in its first part that have their
 * keys: "op=max type=offset" and "type=int64" give "type=int64 op=max". */
static const char *trigger_with(const char *trigger, const char *instead)
{
    struct text text = {0};

    text_add(&text, "%s", instead);
    for (struct rc_trait word; rc_trait_next(&trigger, &word);)
        if (!has_key_of(instead, &word))
            text_add(&text, " %.*s", (int)(word.value + word.value_length - word.key), word.key);
    if (rc_action_next(trigger))
        text_add(&text, " + %s", rc_action_next(trigger));
    return text_finish(&text);
}

static bool meets_any(const struct strings *conditions, const char *traits)
{
    FOR_EACH (condition, conditions)
        if (traits && rc_condition_holds(*condition, traits))
            return true;
    return false;
}

/* A case with several actions may follow the workaround in one and meet the trigger in another. A
 * generated program has too many to tell anything. */
static bool tries_workaround(const struct test_case *each, const struct strings *triggers,
                             const struct strings *conditions)
{
    return !is_generated(each->id) && meets_any(conditions, each->traits) &&
           !(rc_action_next(each->traits) && meets_any(triggers, each->traits));
}

struct instead_trial trial_of_instead(const struct run *run, const struct stack *stack,
                                      const struct rules *rules, const char *bug)
{
    struct strings triggers = {0};
    struct strings conditions = {0};
    struct instead_trial trial = {0};

    FOR_EACH (rule, rules) {
        if (!rule->this_version || !equal(rule->entry->name, bug))
            continue;
        FOR_EACH (trigger, &rule->triggers) {
            add_once(&triggers, trigger->traits);
            if (rule->entry->instead)
                add_once(&conditions, trigger_with(trigger->traits, rule->entry->instead));
        }
    }
    FOR_EACH (result, &run->results) {
        const struct explanation *why = &diagnosis_of(result)->why;
        if (!equal(result->transport, stack->transport) || result->advisory ||
            !tries_workaround(&run_case(run, result->id)->each, &triggers, &conditions))
            continue;
        trial.passed += result->outcome == OUTCOME_PASS;
        if (!rc_is_failure(result->outcome) || explains_no_fault(why))
            continue;
        trial.failed++;
        if (why->name && !why->note)
            add_once(&trial.bugs, why->name);
    }
    free(triggers.items);
    free(conditions.items);
    return trial;
}
