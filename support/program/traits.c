#include "support/program/traits.h"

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

/* The ranks of the window. Where the job is split in two, it is those of the smaller half. */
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

/* Ranks are taken modulo the size of the communicator, and the two halves of a split job may differ
 * in size. Returns in how many of the two the step goes from a rank to itself. */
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

static void add_if(struct rc_traits *traits, bool holds, const char *key, const char *value)
{
    if (holds)
        rc_traits_add(traits, key, value);
}

static void add_window_choices(struct rc_traits *traits, const struct fz_program *p,
                               unsigned window)
{
    size_t anchors[FZ_MAX_ITEMS];
    unsigned memory = p->windows[window].memory;

    if (memory)
        memory = fz_true_memory(memory, fz_lay_out(p, window, anchors));
    add_if(traits, memory, "window_memory", fz_memories[memory].name);
    add_if(traits, p->windows[window].brief, "life", "brief");
}

static void add_epoch_choices(struct rc_traits *traits, const struct fz_program *p, unsigned epoch)
{
    const struct fz_epoch *e = &p->epochs[epoch];

    add_if(traits, e->overlap, "overlap", fz_overlaps[e->overlap].name);
    add_if(traits, e->group, "group", fz_groups[e->group].name);
    add_if(traits, e->polls, "polls", "yes");
    add_if(traits, e->locks_all, "locks", "all");
    add_if(traits, fz_is_chained(p, epoch), "chained", "yes");
    add_if(traits, e->inspected, "inspected", "yes");
    add_if(traits, fz_reattaches(p, epoch), "detaches", "yes");
}

static void add_step_choices(struct rc_traits *traits, const struct fz_program *p,
                             const struct fz_step *step)
{
    const unsigned place = fz_true_place(p, step->region);

    add_if(traits, place, "place", fz_places[place].name);
    add_if(traits, step->part, "part", fz_parts[step->part].name);
    add_if(traits, step->memory, "buffer_memory", fz_memories[step->memory].name);
    add_if(traits, step->frees, "freed", "yes");
    add_if(traits, step->traffic, "traffic", fz_traffics[step->traffic].name);
}

void fz_describe_choices(struct rc_traits *traits, const struct fz_program *program,
                         struct fz_item item)
{
    if (item.level == FZ_WINDOW)
        add_window_choices(traits, program, item.index);
    else if (item.level == FZ_EPOCH)
        add_epoch_choices(traits, program, item.index);
    else
        add_step_choices(traits, program, &program->steps[item.index]);
}

static void describe_window(struct rc_traits *traits, const struct fz_program *p,
                            const struct fz_window *w)
{
    rc_traits_add(traits, "flavour", rc_flavours[w->flavour].name);
    rc_traits_add(traits, "comm", fz_comms[fz_comm_of(p, w)].name);
    rc_traits_add_number(traits, "unit", (size_t)fz_unit_of(w));
    if (w->attachments)
        rc_traits_add_number(traits, "regions", w->attachments + 1);
    rc_traits_add(traits, "base", w->skewed ? "skewed" : "aligned");
    rc_traits_add(traits, "hint", fz_hints[w->hint].name);
    rc_traits_add_number(traits, "windows", p->window_count);
    add_window_choices(traits, p, (unsigned)(w - p->windows));
}

/* Where the job is split in two, the larger half has more ranks that may lack a partner. */
static bool has_empty_group(const struct fz_program *p, unsigned epoch)
{
    const struct fz_window *w = &p->windows[p->epochs[epoch].window];
    const unsigned size = w->comm == FZ_SIBLINGS ? (p->ranks + 1) / 2 : window_size(p, w);

    for (unsigned rank = 0; p->epochs[epoch].group == FZ_PARTNERS && rank < size; rank++)
        if (!fz_partners(p, epoch, rank, size, true) || !fz_partners(p, epoch, rank, size, false))
            return true;
    return false;
}

static bool follows_unchecked_lock(const struct fz_program *p, unsigned epoch)
{
    for (unsigned i = 0; i < epoch; i++)
        if (p->epochs[i].window == p->epochs[epoch].window && p->epochs[i].mode <= RC_LOCK_SHARED &&
            p->epochs[i].asserts & FZ_NOCHECK && fz_true_asserts(p, i) & FZ_NOCHECK)
            return true;
    return false;
}

/* A target that an origin leaves out of one epoch can post for a later one at any time. */
static bool can_meet_early_post(const struct fz_program *p, unsigned epoch)
{
    const struct fz_epoch *next = fz_beside(p, epoch, 1);
    return p->epochs[epoch].group && next && next->mode == RC_PSCW;
}

static void describe_epoch(struct rc_traits *traits, const struct fz_program *p, unsigned epoch)
{
    const struct rc_sync sync = {.mode = p->epochs[epoch].mode,
                                 .opening_assert = fz_mpi_asserts(fz_true_asserts(p, epoch))};
    const struct fz_epoch *before = fz_beside(p, epoch, -1);
    unsigned steps = 0;

    for (unsigned i = 0; i < p->step_count; i++)
        steps += p->steps[i].epoch == epoch;
    rc_describe_sync(traits, &sync);
    add_epoch_choices(traits, p, epoch);
    if (before)
        rc_traits_add(traits, "after", rc_syncs[before->mode].name);
    rc_traits_add_number(traits, "steps", steps);
    rc_traits_add_number(traits, "open_epochs", fz_phase_end(p, epoch) - fz_phase_of(p, epoch));
    add_if(traits, has_empty_group(p, epoch), "group", "empty");
    add_if(traits, can_meet_early_post(p, epoch), "group", "changing");
    add_if(traits, can_meet_early_post(p, epoch), "post", "early");
    add_if(traits, follows_unchecked_lock(p, epoch), "earlier", "nocheck");
    add_if(traits, p->epochs[epoch].locks_all, "target", rc_targets[RC_ALL].name);
}

/* Two ranks of the program may be one rank of a small job. Their calls to one region are then both
 * `ordered` and `contended`. */
static void describe_other_calls(struct rc_traits *traits, const struct fz_program *p,
                                 const struct fz_step *step)
{
    const unsigned size = window_size(p, &p->windows[p->epochs[step->epoch].window]);
    const struct fz_step *previous = NULL;
    size_t calls = 0;

    for (const struct fz_step *other = p->steps; other < p->steps + p->step_count; other++) {
        if (other->epoch != step->epoch)
            continue;
        const bool same_origin = other->rank % size == step->rank % size;
        const bool races =
            other != step && other->region == step->region &&
            !(other < step ? fz_is_over_before(p, other, step) : fz_is_over_before(p, step, other));
        calls += same_origin ? fz_call_count(p, other) : 0;
        previous = same_origin && other < step && !other->idle ? other : previous;
        add_if(traits, races && same_origin, "ordered", "yes");
        add_if(traits, races && other->rank != step->rank, "contended", "yes");
    }
    rc_traits_add_number(traits, "outstanding", calls);
    if (previous)
        rc_traits_add(traits, "previous", rc_calls[previous->call].name);
}

/* Any step of the epochs that are open together may be under way with this one. */
static bool may_be_queued(const struct fz_program *p, const struct fz_step *step)
{
    const unsigned phase = fz_phase_of(p, step->epoch);
    size_t messages = 0;

    for (const struct fz_step *s = p->steps; s < p->steps + p->step_count; s++) {
        const struct fz_region view = fz_view_of(p, s);
        const bool in_pieces =
            s->part == FZ_EACH || view.form.layout || s->origin.layout || s->result.layout;
        const size_t bytes = view.count * rc_types[view.type].extent +
                             (size_t)fz_traffics[s->traffic].ints * sizeof(int);
        if (fz_phase_of(p, s->epoch) == phase)
            messages += rc_messages_for(in_pieces ? view.count : 1, bytes);
    }
    return messages >= RC_QUEUE_MESSAGES;
}

/* Finds the flushes of other targets that the origin makes while the step is under way. */
static void describe_other_flushes(struct rc_traits *traits, const struct fz_program *p,
                                   const struct fz_step *step)
{
    const unsigned size = window_size(p, &p->windows[p->epochs[step->epoch].window]);
    const struct fz_step *end = fz_finisher(p, step);

    for (const struct fz_step *s = step; s < (end ? end : p->steps + p->step_count); s++)
        if (s->epoch == step->epoch && s->rank % size == step->rank % size &&
            p->regions[s->region].rank % size != p->regions[step->region].rank % size &&
            (s->finish == FZ_FLUSH || s->finish == FZ_FLUSH_LOCAL))
            rc_traits_add(traits, "skipped_by", fz_finishes[s->finish].name);
}

/* What completes the step. Fixed cases do not tell MPI_Test from MPI_Wait, so neither does this. */
static const char *finish_of(const struct fz_program *p, const struct fz_step *step)
{
    const struct fz_step *finisher = fz_finisher(p, step);
    const unsigned finish = finisher ? finisher->finish : FZ_AT_END;

    return fz_finishes[finish == FZ_TEST ? FZ_WAIT : finish].name;
}

struct sized_form {
    struct fz_form form;
    unsigned count;
};

static ptrdiff_t offset_in(size_t i, const void *context)
{
    const struct sized_form *sized = context;
    return fz_place(sized->form, sized->count, (unsigned)i);
}

static struct rc_outline outline_of(struct fz_form form, unsigned count)
{
    struct rc_outline outline = rc_outline_of(&rc_layouts[form.layout], fz_capacity(form, count),
                                              offset_in, &(struct sized_form){form, count});

    if (form.datatype)
        outline.repeated = fz_datatype_at(form.datatype)->instances > 1;
    return outline;
}

static void describe_recorded_sides(struct rc_traits *traits, const struct fz_step *step,
                                    const struct fz_region *region)
{
    add_if(traits, fz_capacity(region->form, region->count) > region->count, "roomy", "target");
    add_if(traits, fz_capacity(step->result, region->count) > region->count, "roomy", "result");
    if (!region->form.datatype)
        return;
    const struct fz_datatype *target = fz_datatype_at(region->form.datatype);
    add_if(traits, region->count == 0, "nothing",
           target->instances > 0 && target->elements == 0 ? "empty_type" : "zero_count");
    add_if(traits, region->count > 0 && !target->root->element, "mixed", "yes");
}

static void describe_step(struct rc_traits *traits, const struct fz_program *p, struct fz_item item)
{
    const struct fz_step *step = &p->steps[item.index];
    const struct fz_region *region = &p->regions[step->region];
    const struct rc_action action = {
        .call = &rc_calls[step->call],
        .op = fz_op_of(step)->name,
        .type = &rc_types[region->type],
        .lengths = {fz_call_length(p, step)},
        .length_count = 1,
        .sides = {[RC_ORIGIN_SIDE] = outline_of(step->origin, region->count),
                  [RC_TARGET_SIDE] = outline_of(region->form, region->count),
                  [RC_RESULT_SIDE] = outline_of(step->result, region->count)},
        .finish = finish_of(p, step),
    };

    if (times_to_self(p, item) > 0)
        rc_traits_add(traits, "target", rc_targets[RC_SELF].name);
    if (times_to_self(p, item) < 2)
        rc_traits_add(traits, "target", rc_targets[RC_PEER].name);
    if (step->idle)
        return;
    describe_recorded_sides(traits, step, region);
    if (region->form.cell || step->origin.cell || step->result.cell)
        rc_traits_add(traits, "cells", "nested");
    rc_describe_action(traits, &action);
    rc_traits_add(traits, "finish", fz_finishes[step->finish].name);
    add_step_choices(traits, p, step);
    describe_other_calls(traits, p, step);
    describe_other_flushes(traits, p, step);
    add_if(traits, may_be_queued(p, step), "queued", "yes");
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
            if (item.level == FZ_EPOCH) {
                describe_epoch(traits, program, item.index);
                add_if(traits, program->epochs[item.index].locks_all, "target", "self");
                add_if(traits, program->epochs[item.index].locks_all, "target", "peer");
            }
            if (item.level == FZ_STEP) {
                describe_epoch(traits, program, fz_parent_of(program, item).index);
                describe_step(traits, program, item);
            }
        }
    }
}
