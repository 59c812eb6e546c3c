/* The part of action.h that turns a fixed case, and what its test states, into an action. */
#include "support/api/action.h"

#include "common/traits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROW_NAMED(table, name) row_named(table, sizeof *(table), RC_COUNT(table), name)

static const void *row_named(const void *rows, size_t stride, size_t count, const char *name)
{
    for (const char *row = rows; count-- > 0; row += stride)
        if (strcmp(*(const char *const *)(const void *)row, name) == 0)
            return row;
    rc_die("a test states the trait value %s, which no table has", name);
}

/* Returns false if the word says something that a case or action has no member for. */
static bool take_word(struct rc_case *c, struct rc_action *action, const char *key,
                      const char *value)
{
    if (strcmp(key, "call") == 0)
        c->call = strcmp(value, "none") == 0 ? NULL : ROW_NAMED(rc_calls, value);
    else if (strcmp(key, "op") == 0)
        c->op = ROW_NAMED(rc_ops, value);
    else if (strcmp(key, "type") == 0)
        c->type = ROW_NAMED(rc_types, value);
    else if (strcmp(key, "flavour") == 0)
        c->flavour = ROW_NAMED(rc_flavours, value);
    else if (strcmp(key, "sync") == 0)
        c->sync = ROW_NAMED(rc_syncs, value);
    else if (strcmp(key, "target") == 0)
        c->target = ROW_NAMED(rc_targets, value);
    else if (strcmp(key, "origin_layout") == 0)
        c->origin_layout = ROW_NAMED(rc_layouts, value);
    else if (strcmp(key, "target_layout") == 0)
        c->target_layout = ROW_NAMED(rc_layouts, value);
    else if (strcmp(key, "result_layout") == 0)
        c->result_layout = ROW_NAMED(rc_layouts, value);
    else if (strcmp(key, "elements") == 0 && action->length_count < RC_MAX_LENGTHS)
        action->lengths[action->length_count++] = strtoull(value, NULL, 10);
    else
        return false;
    return true;
}

static void take_statement(struct rc_traits *traits, struct rc_case *c, struct rc_action *action,
                           const char *stated)
{
    static char finish[RC_MAX_ID];
    char key[RC_MAX_ID];
    char value[RC_MAX_ID];

    for (struct rc_trait word; rc_trait_next(&stated, &word);) {
        if (word.key_length >= sizeof key || word.value_length >= sizeof value)
            rc_die("a stated trait is too long: %.80s", word.key);
        *(char *)mempcpy(key, word.key, word.key_length) = '\0';
        *(char *)mempcpy(value, word.value, word.value_length) = '\0';
        if (strcmp(key, "finish") == 0)
            action->finish = memcpy(finish, value, sizeof finish);
        if (!take_word(c, action, key, value))
            rc_traits_add(traits, key, value);
    }
}

static struct rc_transfer transfer_of(const struct rc_claim *claim, const struct rc_case *c)
{
    if (c->placement)
        return rc_placed_transfer_of(c);
    return claim->run == rc_check_values ? rc_values_transfer_of(c) : rc_transfer_of(c);
}

struct sized_layout {
    const struct rc_layout *layout;
    size_t count;
};

static ptrdiff_t offset_in(size_t i, const void *context)
{
    const struct sized_layout *sized = context;
    return sized->layout->recipe->place((ptrdiff_t)i, (ptrdiff_t)sized->count);
}

/* An outline can take 20,000 elements to compute, and thousands of cases share a few hundred of
 * them, so they are cached. */
static struct rc_outline outline_of(const struct rc_layout *layout, size_t count)
{
    static struct known {
        struct sized_layout sized;
        struct rc_outline outline;
    } known[512];
    static size_t known_count;
    const struct sized_layout sized = {layout, count};

    if (!layout || !layout->recipe)
        return (struct rc_outline){0};
    for (size_t i = 0; i < known_count; i++)
        if (known[i].sized.layout == layout && known[i].sized.count == count)
            return known[i].outline;
    const struct rc_outline outline = rc_outline_of(layout, count, offset_in, &sized);
    if (known_count < RC_COUNT(known))
        known[known_count++] = (struct known){sized, outline};
    return outline;
}

static void fill_action(struct rc_action *action, const struct rc_transfer *t)
{
    const bool stated = action->length_count > 0;

    if (t->call->one_element)
        action->length_count = 0;
    if (t->call->one_element || (!stated && t->singles > 0))
        action->lengths[action->length_count++] = 1;
    if (!t->call->one_element && !stated)
        action->lengths[action->length_count++] = t->count - t->singles;
    const size_t count = action->lengths[action->length_count - 1];
    action->call = t->call;
    action->op = t->op ? t->op->name : NULL;
    action->type = t->type;
    action->sides[RC_ORIGIN_SIDE] = outline_of(t->origin_layout, count);
    action->sides[RC_TARGET_SIDE] = outline_of(t->target_layout, count);
    action->sides[RC_RESULT_SIDE] = outline_of(t->result_layout, count);
}

static void describe_target(struct rc_traits *traits, const struct rc_target *target)
{
    rc_traits_add(traits, "target", target->name);
    if (target == &rc_targets[RC_ALL]) {
        rc_traits_add(traits, "target", rc_targets[RC_PEER].name);
        rc_traits_add(traits, "target", rc_targets[RC_SELF].name);
    }
}

/* We cannot derive whether a test's calls fill a transport's queue, so the test states queued=yes
 * itself. This catches a test that says so but sends too few messages to fill one. */
static void check_queued(const struct rc_case *c, const struct rc_action *action,
                         const char *stated)
{
    const size_t elements = action->lengths[action->length_count - 1];
    size_t calls = 1;
    bool is_queued = false;

    for (struct rc_trait word; rc_trait_next(&stated, &word);) {
        is_queued = is_queued || (rc_trait_has_key(&word, "queued") && *word.value == 'y');
        if (rc_trait_has_key(&word, "outstanding"))
            calls = strtoull(word.value, NULL, 10);
    }
    if (is_queued && calls * rc_sizes_of(action, elements).messages < RC_QUEUE_MESSAGES)
        rc_die("%s states queued=yes, but its calls come to fewer than %d messages", c->id,
               RC_QUEUE_MESSAGES);
}

void rc_describe_case(struct rc_traits *traits, const struct rc_claim *claim,
                      const struct rc_case *c, const char *stated)
{
    struct rc_action action = {.finish = "at_end"};
    struct rc_case changed = *c;

    take_statement(traits, &changed, &action, stated);
    if (changed.call)
        rc_case_fill_defaults(&changed);
    if (changed.flavour)
        rc_traits_add(traits, "flavour", changed.flavour->name);
    if (changed.sync)
        rc_describe_sync(traits, changed.sync);
    if (!changed.call)
        return;
    const struct rc_transfer transfer = transfer_of(claim, &changed);
    describe_target(traits, changed.target);
    fill_action(&action, &transfer);
    check_queued(c, &action, stated);
    rc_describe_action(traits, &action);
}
