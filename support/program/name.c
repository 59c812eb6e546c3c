/* Names the fuzzer's findings. Stored ids must not change, so some words of an id differ from the
 * traits that they stand for. */
#include "support/program/traits.h"

#include <string.h>

static const struct rc_amount sizes[] = {
    {"one", 0}, {"1k", 1 << 10}, {"8k", 1 << 13}, {"64k", 1 << 16}, {"1m", 1 << 20}};

/* `names` has one or more of the sizes, and the smallest decides. */
static void add_size(struct rc_traits *condition, const char *names)
{
    size_t i = 0;

    while (i + 1 < RC_COUNT(sizes) && !strstr(names, sizes[i].name))
        i++;
    rc_state(condition, "elements=2.. bytes=%zu..", sizes[i].count + 1);
}

void fz_add_id_word(struct rc_traits *condition, const char *word)
{
    static const char *const renamed[][2] = {{"to=", "target"},
                                             {"origin=", "origin_layout"},
                                             {"target=", "target_layout"},
                                             {"result=", "result_layout"}};
    const char *value = strchr(word, '=');

    if (!value) {
        rc_traits_next_action(condition);
        rc_traits_add(condition, "item", word);
        return;
    }
    for (size_t i = 0; i < RC_COUNT(renamed); i++) {
        if (strncmp(word, renamed[i][0], strlen(renamed[i][0])) == 0) {
            rc_state(condition, "%s%s", renamed[i][1], value);
            return;
        }
    }
    if (strncmp(word, "over=", strlen("over=")) == 0)
        add_size(condition, value);
    else
        rc_state(condition, "%s", word);
}

struct naming {
    struct rc_traits *id;
    struct rc_traits *trigger;
};

static void add_word(struct naming naming, const char *word)
{
    rc_state(naming.id, "%s", word);
    naming.id->text[naming.id->length - strlen(word) - 1] = '/';
    fz_add_id_word(naming.trigger, word);
}

static void name_if(struct naming naming, const char *key, const char *value, bool is_named)
{
    char word[RC_MAX_ID];

    snprintf(word, sizeof word, "%s=%s", key, value);
    if (is_named)
        add_word(naming, word);
}

static void name_window(struct naming n, const struct fz_program *p, const struct fz_window *w,
                        bool alone)
{
    name_if(n, "flavour", rc_flavours[w->flavour].name, w->flavour || alone);
    name_if(n, "comm", fz_comms[fz_comm_of(p, w)].name, fz_comm_of(p, w));
    name_if(n, "unit", fz_units[w->unit].name, w->unit);
    name_if(n, "base", "skewed", w->skewed);
    name_if(n, "hint", fz_hints[w->hint].name, w->hint);
}

static void name_epoch(struct naming n, const struct fz_program *p, unsigned epoch, bool alone)
{
    static const char *const asserts[] = {"nocheck", "nostore", "noput", "noprecede", "nosucceed"};

    name_if(n, "sync", rc_syncs[p->epochs[epoch].mode].name, p->epochs[epoch].mode || alone);
    for (size_t i = 0; i < RC_COUNT(asserts); i++)
        name_if(n, "assert", asserts[i],
                (p->epochs[epoch].asserts & fz_true_asserts(p, epoch)) >> i & 1);
}

static void name_step(struct naming n, const struct fz_program *p, struct fz_item item)
{
    const struct fz_step *step = &p->steps[item.index];
    const struct fz_region *region = &p->regions[step->region];
    size_t size = RC_COUNT(sizes) - 1;

    while (size > 0 && region->count * rc_types[region->type].extent <= sizes[size].count)
        size--;
    name_if(n, "to", "self", fz_is_to_self(p, item));
    name_if(n, "call", rc_calls[step->call].name, step->call);
    name_if(n, "op", fz_op_of(step)->name, step->op);
    name_if(n, "type", rc_types[region->type].name, region->type);
    name_if(n, "over", sizes[size].name, region->count > 1 && step->part == FZ_WHOLE);
    name_if(n, "origin", rc_layouts[step->origin.layout].name, step->origin.layout);
    name_if(n, "target", rc_layouts[region->form.layout].name, region->form.layout);
    name_if(n, "result", rc_layouts[step->result.layout].name, step->result.layout);
    name_if(n, "cells", "nested", region->form.cell || step->origin.cell || step->result.cell);
    name_if(n, "finish", fz_finishes[step->finish].name, step->finish);
}

static void name_choices(struct naming n, const struct fz_program *p, struct fz_item item)
{
    static struct rc_traits choices;
    char word[RC_MAX_ID];
    int used = 0;

    rc_traits_clear(&choices);
    fz_describe_choices(&choices, p, item);
    while (item.level != FZ_WINDOW) {
        item = fz_parent_of(p, item);
        fz_describe_choices(&choices, p, item);
    }
    for (const char *rest = choices.text; sscanf(rest, "%99s%n", word, &used) == 1; rest += used)
        add_word(n, word);
}

static bool is_innermost(const struct fz_program *p, struct fz_item item)
{
    for (unsigned i = 0; item.level != FZ_STEP && i < fz_items_at(p, item.level + 1); i++)
        if (fz_parent_of(p, (struct fz_item){item.level + 1, i}).index == item.index)
            return false;
    return true;
}

void fz_name(const struct fz_program *program, struct rc_traits *id, struct rc_traits *trigger)
{
    enum { MOST_NAMED = 4 };
    const struct naming naming = {id, trigger};
    unsigned named = 0;

    rc_traits_clear(id);
    rc_traits_clear(trigger);
    rc_state(id, "c_fuzz/found");
    for (struct fz_item item = {FZ_WINDOW, 0}; item.level < FZ_LEVELS; item.level++) {
        for (item.index = 0; item.index < fz_items_at(program, item.level); item.index++) {
            if (!is_innermost(program, item) || named++ >= MOST_NAMED)
                continue;
            add_word(naming, fz_level_names[item.level]);
            name_window(naming, program, fz_window_of(program, item), item.level == FZ_WINDOW);
            if (item.level == FZ_EPOCH)
                name_epoch(naming, program, item.index, true);
            if (item.level == FZ_STEP) {
                name_epoch(naming, program, fz_parent_of(program, item).index, false);
                name_step(naming, program, item);
            }
            name_choices(naming, program, item);
        }
    }
}
