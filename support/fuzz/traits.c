#include "support/fuzz/traits.h"

#include "support/record.h"

#include <stdarg.h>

const char *const fz_level_names[] = {"window", "epoch", "step"};

RC_PRINTF(2) static void add(struct fz_words *words, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(words->items[words->count++], RC_MAX_ID, format, arguments);
    va_end(arguments);
}

unsigned fz_items_at(const struct fz_program *program, enum fz_level level)
{
    const unsigned counts[] = {program->window_count, program->epoch_count, program->step_count};

    return counts[level];
}

static struct fz_item parent_of(const struct fz_program *p, struct fz_item item)
{
    if (item.level == FZ_STEP)
        return (struct fz_item){FZ_EPOCH, p->steps[item.index].epoch};
    return (struct fz_item){FZ_WINDOW, p->epochs[item.index].window};
}

const struct fz_window *fz_window_of(const struct fz_program *program, struct fz_item item)
{
    while (item.level != FZ_WINDOW)
        item = parent_of(program, item);
    return &program->windows[item.index];
}

/* Of the smaller sibling, if there are two. */
static unsigned window_size(const struct fz_program *p, const struct fz_window *w)
{
    return w->comm == FZ_ONE_RANK || p->ranks == 1 ? 1
           : w->comm == FZ_SIBLINGS                ? p->ranks / 2
                                                   : p->ranks;
}

static bool is_to_self(const struct fz_program *p, struct fz_item item)
{
    const struct fz_window *w = fz_window_of(p, item);
    const unsigned origin = p->steps[item.index].rank;
    const unsigned target = p->regions[p->steps[item.index].region].rank;
    const unsigned size = window_size(p, w);
    const unsigned other_size = size + (w->comm == FZ_SIBLINGS ? p->ranks % 2 : 0);

    return origin % size == target % size || origin % other_size == target % other_size;
}

struct describer {
    struct fz_words *words;
    bool telling;
};

static void trait(struct describer d, const char *key, const char *value, bool is_telling)
{
    if (is_telling || !d.telling)
        add(d.words, "%s=%s", key, value);
}

static void describe_window(struct describer d, const struct fz_program *p,
                            const struct fz_window *w, bool alone)
{
    const unsigned comm = window_size(p, w) == 1 ? FZ_ONE_RANK : w->comm;

    trait(d, "flavour", rc_flavours[w->flavour].name, w->flavour || alone);
    trait(d, "comm", fz_comms[comm].name, comm);
    trait(d, "unit", fz_units[w->unit].name, w->unit);
    trait(d, "base", w->skewed ? "skewed" : "aligned", w->skewed);
    trait(d, "hint", fz_hints[w->hint].name, w->hint);
}

static void describe_epoch(struct describer d, const struct fz_program *p, unsigned epoch,
                           bool alone)
{
    static const char *const asserts[] = {"nocheck", "nostore", "noput", "noprecede", "nosucceed"};

    trait(d, "sync", rc_syncs[p->epochs[epoch].mode].name, p->epochs[epoch].mode || alone);
    for (size_t i = 0; i < RC_COUNT(asserts); i++)
        if (fz_true_asserts(p, epoch) >> i & 1)
            trait(d, "assert", asserts[i], true);
}

/* A step is over every size below its own; only the largest of them tells. */
static void describe_size(struct describer d, const struct fz_region *region)
{
    static const struct rc_amount sizes[] = {
        {"1m", 1 << 20}, {"64k", 1 << 16}, {"8k", 1 << 13}, {"1k", 1 << 10}, {"one", 0}};
    bool largest = true;

    for (size_t i = 0; i < RC_COUNT(sizes) && region->count > 1; i++) {
        if (region->count * rc_types[region->type].extent > sizes[i].count) {
            trait(d, "over", sizes[i].name, largest);
            largest = false;
        }
    }
}

static void describe_step(struct describer d, const struct fz_program *p, struct fz_item item)
{
    const struct fz_step *step = &p->steps[item.index];
    const struct fz_region *region = &p->regions[step->region];
    const bool cells = region->form.cell || step->origin.cell || step->result.cell;

    trait(d, "to", is_to_self(p, item) ? "self" : "peer", is_to_self(p, item));
    trait(d, "call", rc_calls[step->call].name, step->call);
    trait(d, "op", fz_op_of(step)->name, step->op);
    trait(d, "type", rc_types[region->type].name, region->type);
    describe_size(d, region);
    trait(d, "origin", rc_layouts[step->origin.layout].name, step->origin.layout);
    trait(d, "target", rc_layouts[region->form.layout].name, region->form.layout);
    trait(d, "result", rc_layouts[step->result.layout].name, step->result.layout);
    trait(d, "cells", cells ? "nested" : "single", cells);
    trait(d, "finish", fz_finishes[step->finish].name, step->finish);
}

void fz_traits(const struct fz_program *program, struct fz_item item, bool telling,
               struct fz_words *traits)
{
    const struct describer d = {traits, telling};

    traits->count = 0;
    describe_window(d, program, fz_window_of(program, item), item.level == FZ_WINDOW);
    if (item.level == FZ_EPOCH)
        describe_epoch(d, program, item.index, true);
    if (item.level == FZ_STEP) {
        describe_epoch(d, program, parent_of(program, item).index, false);
        describe_step(d, program, item);
    }
}

static void add_step_relatives(const struct fz_program *p, struct fz_item item,
                               struct fz_words *ids)
{
    const struct fz_step *step = &p->steps[item.index];
    const struct fz_region *region = &p->regions[step->region];
    const struct rc_call *call =
        &rc_calls[step->call >= RC_PUT_C ? step->call - RC_PUT_C : step->call];
    const bool accumulates = call->effect == RC_ACCUMULATES;
    const char *flavour = rc_flavours[fz_window_of(p, item)->flavour].name;
    const char *target = is_to_self(p, item) ? "self" : "peer";
    const char *type = rc_types[region->type].name;
    const size_t bytes = region->count * rc_types[region->type].extent;
    const char *amount = rc_amounts[(bytes > 1 << 10) + (bytes > 1 << 13)].name;
    const char *const sides[] = {"origin", "target",
                                 call->effect == RC_READS ? "origin" : "result"};
    const unsigned layouts[] = {step->origin.layout, region->form.layout, step->result.layout};

    add(ids, "c_%s/%s/lock/%s/%s%s%s", call->name, flavour, target,
        accumulates ? rc_ops[step->op].name : "", accumulates ? "/" : "", type);
    if (bytes > 1 << 13)
        add(ids, "c_sizes/%s/%s/lock/%s/128k", call->name, flavour, type);
    for (size_t i = 0; i < RC_COUNT(sides); i++) {
        if (layouts[i] == RC_PLAIN)
            continue;
        add(ids, "c_layouts/%s/%s/lock/%s/%s/%s", call->name, flavour, sides[i],
            rc_layouts[layouts[i]].name, amount);
        add(ids, "c_layouts/types/%s/%s/%s/%s/%s/%s", call->name, flavour, target, sides[i], type,
            amount);
        if (step->finish == FZ_WAIT)
            add(ids, "c_requests/%s/%s/lock/%s/wait/%s/vector/%s", call->name, flavour, target,
                sides[i], amount);
    }
}

void fz_relatives(const struct fz_program *program, struct fz_item item, struct fz_words *ids)
{
    const struct fz_window *w = fz_window_of(program, item);
    const char *flavour = rc_flavours[w->flavour].name;

    ids->count = 0;
    if (item.level == FZ_STEP)
        add_step_relatives(program, item, ids);
    if (item.level == FZ_EPOCH && fz_is_passive(&program->epochs[item.index]) &&
        fz_true_asserts(program, item.index))
        add(ids, "c_asserts/passive/%s/%s_nocheck/self/put", flavour,
            rc_syncs[program->epochs[item.index].mode].name);
    if (item.level == FZ_WINDOW && window_size(program, w) == 1)
        add(ids, "c_window_communicators/%s/one_rank/lock/put", flavour);
    if (item.level == FZ_WINDOW && w->skewed)
        add(ids, "c_window_shapes/%s/base_4/put/peer", flavour);
}

static bool is_innermost(const struct fz_program *p, struct fz_item item)
{
    for (unsigned i = 0; item.level != FZ_STEP && i < fz_items_at(p, item.level + 1); i++)
        if (parent_of(p, (struct fz_item){item.level + 1, i}).index == item.index)
            return false;
    return true;
}

void fz_print_name(const struct fz_program *program, FILE *file)
{
    enum { MOST_NAMED = 4 };
    struct fz_words traits;
    unsigned named = 0;

    fputs("c_fuzz/found", file);
    for (struct fz_item item = {FZ_WINDOW, 0}; item.level < FZ_LEVELS; item.level++) {
        for (item.index = 0; item.index < fz_items_at(program, item.level); item.index++) {
            if (!is_innermost(program, item) || named++ >= MOST_NAMED)
                continue;
            fz_traits(program, item, true, &traits);
            fprintf(file, "/%s", fz_level_names[item.level]);
            for (size_t i = 0; i < traits.count; i++)
                fprintf(file, "/%s", traits.items[i]);
        }
    }
}
