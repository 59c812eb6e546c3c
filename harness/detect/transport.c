#include "harness/detect/transport.h"

#include "common/traits.h"
#include "harness/base/definitions.h"
#include "harness/base/ranges.h"

#include <stdlib.h>
#include <string.h>

/* In a block named like "ofi-*", $provider stands for what the * matched. */
static const char *substitute(const char *text, const char *provider)
{
    const char *variable = strstr(text, "$provider");

    if (!variable)
        return text;
    return format("%.*s%s%s", (int)(variable - text), text, provider,
                  variable + strlen("$provider"));
}

bool block_is_for(const struct block *block, const struct library *library)
{
    const char *wanted = block_value(block, "for");
    struct strings versions = block_ranges(block, "versions");
    const bool fits = ranges_include(
        &versions, equal(wanted, library->mpi) ? library->version : library->family_version);

    free(versions.items);
    return fits &&
           (!wanted || equal(wanted, library->mpi) || equal(wanted, library->family->head.value));
}

void transport_apply(struct transport *transport, const struct block *block, const char *provider)
{
    transport->untested = transport->untested || block_flag(block, "untested");
    transport->one_node = transport->one_node || block_flag(block, "one-node");
    transport->shared_memory = transport->shared_memory || block_flag(block, "shared-memory");
    FOR_EACH (field, &block->fields) {
        const char *value = substitute(field->value, provider);
        const size_t span = strcspn(value, " ");
        struct strings words = split(value, " ");
        if (equal(field->key, "summary"))
            transport->summary = value;
        if (equal(field->key, "absence"))
            transport->absence = value;
        if (equal(field->key, "needs"))
            add_all(&transport->needs, &words);
        for (size_t i = 0; equal(field->key, "shows") && i < words.count; i++)
            setting_put(&transport->shows, words.items[i]);
        if (equal(field->key, "env"))
            setting_put(&transport->settings.env, value);
        if (equal(field->key, "mca"))
            setting_put(&transport->settings.mca, format("%.*s=%s", (int)span, value,
                                                         value + span + strspn(value + span, " ")));
        free(words.items);
    }
}

/* Returns false if the block builds on one that this library does not have. */
static bool from_block(struct transport *transport, const struct library *library,
                       const struct block *block, const char *name)
{
    const char *provider =
        or_else(block_value(block, "provider"), name + strcspn(block->head.value, "*"));
    const char *like = block_value(block, "like");
    const struct blocks blocks = definitions_of("transport");
    const struct block *base = NULL;
    bool is_defined = false;

    *transport = (struct transport){.name = name, .summary = name};
    FOR_EACH (other, &blocks) {
        const bool is_named = equal(other->head.value, like) && !block_value(other, "like");
        is_defined = is_defined || is_named;
        if (!base && is_named && block_is_for(other, library))
            base = other;
    }
    if (like && !is_defined)
        block_reject(block, "like", "no transport without a \"like\" of its own is named %s", like);
    if (base)
        transport_apply(transport, base, provider);
    transport_apply(transport, block, provider);
    transport->may_equal = block_value(block, "may-equal");
    free(blocks.items);
    return base || !like;
}

struct transports transports_defined(const struct library *library)
{
    const struct blocks blocks = definitions_of("transport");
    struct transports transports = {0};
    struct strings names = {0};

    FOR_EACH (block, &blocks) {
        const char *name = block->head.value;
        struct transport transport;
        if (!block_is_for(block, library) || strchr(name, '*') || contains(&names, name) ||
            !from_block(&transport, library, block, name))
            continue;
        PUSH(&names, name);
        PUSH(&transports, transport);
    }
    free(names.items);
    free(blocks.items);
    return transports;
}

struct strings transports_with_carrier_of(const struct stack *stack)
{
    const struct library library = library_identify(or_else(stack->library, ""));
    const char *facts = or_else(stack->carriers[FLAVOUR_CREATE].facts, "");
    const struct blocks blocks = definitions_of("transport");
    struct strings names = {0};

    FOR_EACH (block, &blocks) {
        const char *carrier = block_value(block, "carrier");
        if (carrier && block_is_for(block, &library) && rc_condition_holds(carrier, facts))
            add_once(&names, block->head.value);
    }
    free(blocks.items);
    return names;
}

/* A block with exactly this name takes precedence over a template such as "ofi-*". */
bool transport_find(const struct library *library, const char *name, struct transport *transport)
{
    const struct blocks blocks = definitions_of("transport");
    const struct block *best = NULL;

    FOR_EACH (block, &blocks) {
        const char *pattern = block->head.value;
        const size_t stem = strcspn(pattern, "*");
        const bool fits_template = pattern[stem] && strncmp(name, pattern, stem) == 0 &&
                                   regex_first("^[a-z0-9_]+$", name + stem);
        if (!block_is_for(block, library))
            continue;
        if (equal(pattern, name)) {
            best = block;
            break;
        }
        if (fits_template && !best)
            best = block;
    }
    const bool found = best && from_block(transport, library, best, name);
    free(blocks.items);
    return found;
}
