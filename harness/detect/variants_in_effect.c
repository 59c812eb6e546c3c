#include "harness/detect/variants_in_effect.h"

#include "common/traits.h"
#include "harness/base/definitions.h"
#include "harness/detect/ignored_settings.h"
#include "harness/detect/transport.h"

#include <stdlib.h>
#include <string.h>

/* The variant's own settings are in `to_verify`, each as an environment variable. */
static struct transport variant_alone(const struct block *block)
{
    struct transport variant = {0};

    transport_apply(&variant, block, "");
    FOR_EACH (setting, &variant.settings.mca)
        PUSH(&variant.to_verify, mca_variable(*setting));
    add_all(&variant.to_verify, &variant.settings.env);
    return variant;
}

void add_variables_of_variants(struct strings *names, const struct library *library)
{
    const struct blocks blocks = definitions_of("variant");

    FOR_EACH (block, &blocks) {
        if (!block_is_for(block, library))
            continue;
        struct transport variant = variant_alone(block);
        struct strings own = control_variables_to_read(library->family, &variant);
        FOR_EACH (name, &own)
            add_once(names, *name);
        free(own.items);
        transport_free(&variant);
    }
    free(blocks.items);
}

/* A "with" line describes the stack before the variant has changed it, so the facts that the
 * variant `shows` are left out. So is "transport!=", which only keeps a run from repeating itself.
 */
static bool is_met_with_variant(const char *with, const struct transport *variant,
                                const char *facts)
{
    struct strings words = split(with, " ");
    bool holds = true;

    FOR_EACH (word, &words)
        if (!starts_with(*word, "transport!=") &&
            !setting_value(&variant->shows, intern_part(*word, strcspn(*word, "!="))))
            holds = holds && rc_condition_holds(*word, facts);
    free(words.items);
    return holds;
}

static bool is_in_effect(const struct block *block, const struct stack *stack,
                         const struct launch *probe)
{
    const char *facts = format("%s transport=%s", stack->carriers[FLAVOUR_CREATE].facts,
                               base_transport(stack->transport));
    struct transport variant = variant_alone(block);
    struct strings conditions = block_values(block, "with");
    bool holds = conditions.count == 0;

    FOR_EACH (with, &conditions)
        holds = holds || is_met_with_variant(*with, &variant, facts);
    /* Hints come from the program, so no setting can stand for them. */
    holds = holds && variant.to_verify.count > 0 && !block_value(block, "hint") &&
            rc_condition_holds(join(&variant.shows, " "), facts);
    FOR_EACH (setting, &variant.to_verify)
        holds = holds && probe_ran_with(probe, *setting);
    free(conditions.items);
    transport_free(&variant);
    return holds;
}

void note_variants_in_effect(struct stack *stack, const struct launch *probe)
{
    const struct blocks blocks = definitions_of("variant");

    FOR_EACH (block, &blocks) {
        const char *fact = format("variant=%s", block->head.value);
        if (!block_is_for(block, &probe->site->library) ||
            rc_condition_holds(fact, stack->carriers[FLAVOUR_CREATE].facts) ||
            !is_in_effect(block, stack, probe))
            continue;
        for (size_t i = 0; i < FLAVOUR_COUNT; i++)
            stack->carriers[i].facts = format("%s %s", stack->carriers[i].facts, fact);
    }
    free(blocks.items);
}
