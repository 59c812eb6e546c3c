#include "harness/detect/variant.h"

#include "common/traits.h"
#include "harness/base/definitions.h"
#include "harness/base/spelling.h"

#include <stdlib.h>

struct strings variant_names(const struct library *library)
{
    const struct blocks blocks = definitions_of("variant");
    struct strings names = {0};

    FOR_EACH (block, &blocks)
        if (block_is_for(block, library))
            add_once(&names, block->head.value);
    free(blocks.items);
    return names;
}

void variant_check_name(const struct library *library, const char *name)
{
    if (equal(name, "all") || equal(name, "none") || definition_named("variant", name))
        return;
    const struct strings names = variant_names(library);
    die(STATUS_USAGE, "unknown variant \"%s\"%s; for %s %s there are: all none %s", printable(name),
        did_you_mean(name, &names), library->title, library->version, join(&names, " "));
}

static bool applies(const struct block *block, const struct stack *stack)
{
    const char *facts = format("%s transport=%s", stack->carriers[0].facts, stack->transport);
    struct strings conditions = block_values(block, "with");
    bool holds = conditions.count == 0;

    FOR_EACH (condition, &conditions)
        holds = holds || rc_condition_holds(*condition, facts);
    free(conditions.items);
    return holds;
}

static struct transport named_after(const struct transport *base, const struct stack *stack,
                                    const char *name)
{
    return (struct transport){.name = format("%s+%s", stack->transport, name),
                              .summary = name,
                              .untested = base->untested,
                              .one_node = base->one_node,
                              .shared_memory = base->shared_memory,
                              .claims_nothing = base->claims_nothing,
                              .requested = base->requested && contains(&base->variants, name)};
}

static void build_on(struct transport *variant, const struct transport *base,
                     const struct block *block)
{
    struct transport own = {0};
    struct strings conditions = block_values(block, "when");

    transport_apply(&own, block, "");
    FOR_EACH (setting, &own.settings.mca)
        setting_put(&variant->to_verify, *setting);
    FOR_EACH (setting, &own.settings.env)
        setting_put(&variant->to_verify, *setting);
    add_all(&variant->settings.mca, &base->settings.mca);
    add_all(&variant->settings.env, &base->settings.env);
    add_all(&variant->shows, &base->shows);
    transport_apply(variant, block, "");
    variant->condition = conditions.count ? join(&conditions, "\n") : NULL;
    variant->ranks = (int)block_number(block, "ranks", 0);
    free(conditions.items);
    transport_free(&own);
}

static void add_variant(struct transports *variants, const struct library *library,
                        const struct transport *base, const struct stack *stack, const char *name)
{
    const struct blocks blocks = definitions_of("variant");
    struct transport variant = named_after(base, stack, name);
    const struct block *fitting = NULL;

    FOR_EACH (block, &blocks)
        if (!fitting && equal(block->head.value, name) && block_is_for(block, library) &&
            applies(block, stack))
            fitting = block;
    if (fitting)
        build_on(&variant, base, fitting);
    else
        variant.absence = format("the variant %s is not for this library and transport", name);
    if (fitting || variant.requested)
        PUSH(variants, variant);
    free(blocks.items);
}

struct transports variants_of(const struct library *library, const struct transport *base,
                              const struct stack *stack)
{
    struct transports variants = {0};
    struct strings names = {0};

    if (!stack_is_usable(stack) || stack_is_variant(stack) || !stack->carriers[0].facts)
        return variants;
    if (contains(&base->variants, "all"))
        names = variant_names(library);
    FOR_EACH (name, &base->variants)
        if (!equal(*name, "all") && !equal(*name, "none"))
            add_once(&names, *name);
    FOR_EACH (name, &names)
        add_variant(&variants, library, base, stack, *name);
    free(names.items);
    return variants;
}
