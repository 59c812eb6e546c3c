#include "support/fuzz/traits.h"

const char *const fz_level_names[] = {"window", "epoch", "step"};

unsigned fz_items_at(const struct fz_program *program, enum fz_level level)
{
    const unsigned counts[] = {program->window_count, program->epoch_count, program->step_count};
    return counts[level];
}

struct fz_item fz_parent_of(const struct fz_program *program, struct fz_item item)
{
    if (item.level == FZ_STEP)
        return (struct fz_item){FZ_EPOCH, program->steps[item.index].epoch};
    return (struct fz_item){FZ_WINDOW, program->epochs[item.index].window};
}

const struct fz_window *fz_window_of(const struct fz_program *program, struct fz_item item)
{
    while (item.level != FZ_WINDOW)
        item = fz_parent_of(program, item);
    return &program->windows[item.index];
}

/* Of the smaller sibling, if there are two. */
static unsigned window_size(const struct fz_program *p, const struct fz_window *w)
{
    if (w->comm == FZ_ONE_RANK || p->ranks == 1)
        return 1;
    return w->comm == FZ_SIBLINGS ? p->ranks / 2 : p->ranks;
}

unsigned fz_comm_of(const struct fz_program *program, const struct fz_window *window)
{
    return window_size(program, window) == 1 ? FZ_ONE_RANK : window->comm;
}

/* How many of the window's communicators, of which there may be two sizes, make it a step to self.
 */
static unsigned times_to_self(const struct fz_program *p, struct fz_item step)
{
    const struct fz_window *w = fz_window_of(p, step);
    const unsigned origin = p->steps[step.index].rank;
    const unsigned target = p->regions[p->steps[step.index].region].rank;
    const unsigned size = window_size(p, w);
    const unsigned other_size = size + (w->comm == FZ_SIBLINGS ? p->ranks % 2 : 0);

    return (unsigned)(origin % size == target % size) +
           (origin % other_size == target % other_size);
}

bool fz_is_to_self(const struct fz_program *program, struct fz_item step)
{
    return times_to_self(program, step) > 0;
}

static void describe_window(struct rc_traits *traits, const struct fz_program *p,
                            const struct fz_window *w)
{
    rc_traits_add(traits, "flavour", rc_flavours[w->flavour].name);
    rc_traits_add(traits, "comm", fz_comms[fz_comm_of(p, w)].name);
    rc_traits_add(traits, "unit", fz_units[w->unit].name);
    rc_traits_add(traits, "base", w->skewed ? "skewed" : "aligned");
    rc_traits_add(traits, "hint", fz_hints[w->hint].name);
    rc_traits_add_number(traits, "windows", p->window_count);
}

static void describe_epoch(struct rc_traits *traits, const struct fz_program *p, unsigned epoch)
{
    const struct rc_sync sync = {.mode = p->epochs[epoch].mode,
                                 .opening_assert = fz_mpi_asserts(fz_true_asserts(p, epoch))};
    rc_describe_sync(traits, &sync);
}

struct sized_form {
    struct fz_form form;
    unsigned count;
};

static ptrdiff_t place_in(size_t i, const void *context)
{
    const struct sized_form *sized = context;
    return fz_place(sized->form, sized->count, (unsigned)i);
}

static struct rc_outline outline_of(struct fz_form form, unsigned count)
{
    return rc_outline_of(&rc_layouts[form.layout], count, place_in,
                         &(struct sized_form){form, count});
}

static void describe_step(struct rc_traits *traits, const struct fz_program *p, struct fz_item item)
{
    const struct fz_step *step = &p->steps[item.index];
    const struct fz_region *region = &p->regions[step->region];
    const struct rc_action action = {
        .call = &rc_calls[step->call],
        .op = fz_op_of(step),
        .type = &rc_types[region->type],
        .lengths = {region->count},
        .length_count = 1,
        .sides = {[RC_ORIGIN_SIDE] = outline_of(step->origin, region->count),
                  [RC_TARGET_SIDE] = outline_of(region->form, region->count),
                  [RC_RESULT_SIDE] = outline_of(step->result, region->count)},
        .finish = fz_finishes[step->finish].name,
    };

    if (times_to_self(p, item) > 0)
        rc_traits_add(traits, "target", rc_targets[RC_SELF].name);
    if (times_to_self(p, item) < 2)
        rc_traits_add(traits, "target", rc_targets[RC_PEER].name);
    if (region->form.cell || step->origin.cell || step->result.cell)
        rc_traits_add(traits, "cells", "nested");
    rc_describe_action(traits, &action);
}

void fz_describe(const struct fz_program *program, struct rc_traits *traits)
{
    rc_traits_clear(traits);
    traits->complete = true;
    for (struct fz_item item = {FZ_WINDOW, 0}; item.level < FZ_LEVELS; item.level++) {
        for (item.index = 0; item.index < fz_items_at(program, item.level); item.index++) {
            rc_traits_next_action(traits);
            rc_traits_add(traits, "item", fz_level_names[item.level]);
            describe_window(traits, program, fz_window_of(program, item));
            if (item.level == FZ_EPOCH)
                describe_epoch(traits, program, item.index);
            if (item.level == FZ_STEP) {
                describe_epoch(traits, program, fz_parent_of(program, item).index);
                describe_step(traits, program, item);
            }
        }
    }
}
