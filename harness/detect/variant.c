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

static bool names_a_set(const char *name)
{
    return equal(name, "all") || equal(name, "quick") || equal(name, "none");
}

void variant_check_name(const struct library *library, const char *name)
{
    if (names_a_set(name) || definition_named("variant", name))
        return;
    const struct strings names = variant_names(library);
    die(STATUS_USAGE, "unknown variant \"%s\"%s; for %s %s there are: all quick none %s",
        printable(name), did_you_mean(name, &names), library->title, library->version,
        join(&names, " "));
}

/* Whether the stack meets one of the block's lines with that key, or there are none. */
static bool fits_stack(const struct block *block, const char *key, const struct stack *stack)
{
    const char *facts = format("%s transport=%s", stack->carriers[0].facts, stack->transport);
    struct strings conditions = block_values(block, key);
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

static bool only_quick_part(const struct transport *base, const char *name)
{
    return !contains(&base->variants, "all") && !contains(&base->variants, name);
}

/* The test programs read this variable, and give the hints to the windows that they make. */
static void add_hints(struct transport *variant, const struct block *block)
{
    struct strings hints = block_values(block, "hint");

    if (hints.count > 0)
        setting_put(&variant->settings.env, format("RMACHECK_HINTS=%s", join(&hints, " ")));
    free(hints.items);
}

/* NULL stands for every case. */
static const char *condition_of(const struct block *block, bool quick_part)
{
    struct strings conditions = block_values(block, "quick");
    struct strings others = block_values(block, "when");

    if (!quick_part)
        add_all(&conditions, &others);
    const char *condition = conditions.count ? join(&conditions, "\n") : NULL;
    free(conditions.items);
    free(others.items);
    return condition;
}

static void build_on(struct transport *variant, const struct transport *base,
                     const struct block *block)
{
    struct transport own = {0};

    transport_apply(&own, block, "");
    FOR_EACH (setting, &own.settings.mca)
        setting_put(&variant->to_verify, *setting);
    FOR_EACH (setting, &own.settings.env)
        setting_put(&variant->to_verify, *setting);
    add_all(&variant->settings.mca, &base->settings.mca);
    add_all(&variant->settings.env, &base->settings.env);
    add_all(&variant->shows, &base->shows);
    transport_apply(variant, block, "");
    add_hints(variant, block);
    variant->condition = condition_of(block, only_quick_part(base, block->head.value));
    variant->ranks = (int)block_number(block, "ranks", 0);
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
            fits_stack(block, "with", stack))
            fitting = block;
    if (fitting && only_quick_part(base, name) &&
        !(block_value(fitting, "quick") && fits_stack(fitting, "quick-with", stack)))
        fitting = NULL;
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
    if (contains(&base->variants, "all") || contains(&base->variants, "quick"))
        names = variant_names(library);
    FOR_EACH (name, &base->variants)
        if (!names_a_set(*name))
            add_once(&names, *name);
    FOR_EACH (name, &names)
        add_variant(&variants, library, base, stack, *name);
    free(names.items);
    return variants;
}
