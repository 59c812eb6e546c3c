/* Each choice is made among those that the earlier ones leave legal. Draws are separate statements,
 * because C leaves the order of arguments and initialisers to the compiler. */
#include "support/program/generate.h"

enum { MOST_PIECES = 20000 };

unsigned fz_below(struct fz_generator *g, unsigned limit)
{
    return (unsigned)(rc_mix(g->seed, g->draws++) % limit);
}

bool fz_one_in(struct fz_generator *g, unsigned odds)
{
    return fz_below(g, odds) == 0;
}

void fz_add_window(struct fz_generator *g)
{
    struct fz_window *w = &g->program.windows[g->program.window_count++];

    w->flavour = fz_one_in(g, 3) ? RC_CREATE : fz_below(g, RC_FLAVOUR_COUNT);
    w->comm = fz_one_in(g, 4) ? fz_below(g, FZ_COMM_COUNT) : FZ_SAME;
    w->hint = fz_one_in(g, 3) ? fz_below(g, FZ_HINT_COUNT) : FZ_NO_HINT;
    w->skewed = (w->flavour == RC_CREATE || w->flavour == RC_DYNAMIC) && fz_one_in(g, 8);
    if (w->flavour != RC_DYNAMIC && fz_one_in(g, 2))
        w->unit = fz_below(g, w->skewed ? FZ_SMALL_UNITS : FZ_UNIT_COUNT);
}

/* The size of some types differs between machines, and a program must not. So counts are drawn as
 * if such a type had 8 bytes. */
unsigned fz_draw_count(struct fz_generator *g, unsigned type)
{
    static const unsigned sample_extents[RC_SAMPLE_TYPE_COUNT] = {4, 1, 8, 8, 16, 16};
    const unsigned extent = type < RC_SAMPLE_TYPE_COUNT ? sample_extents[type] : 8;

    if (fz_one_in(g, 4))
        return 1;
    unsigned count = 1 + fz_below(g, 70);
    if (fz_one_in(g, 3)) {
        const unsigned limit = 128U << fz_below(g, fz_one_in(g, 8) ? 13 : 9);
        count = (limit - 64 * fz_below(g, 2)) / extent + fz_below(g, 3) - 1;
    }
    if (fz_one_in(g, 2))
        return count;
    const unsigned granule = fz_one_in(g, 3) ? 6 * RC_LAYOUT_GRANULE : RC_LAYOUT_GRANULE;
    return (count + granule - 1) / granule * granule;
}

struct fz_form fz_draw_form(struct fz_generator *g, unsigned count, bool is_target)
{
    struct fz_form form = {0};

    /* Some libraries send each piece on its own, and more than MOST_PIECES would take so long that
     * it looked like a hang. */
    if (count == 1 || count > MOST_PIECES || fz_one_in(g, 2))
        return form;
    form.layout = fz_one_in(g, 5) ? RC_VECTOR : 1 + fz_below(g, FZ_DRAWN_LAYOUTS - 1);
    form.cell = fz_one_in(g, 3) ? fz_below(g, FZ_CELL_COUNT) : 0;
    const bool fits =
        count % fz_granule(form) == 0 && !(is_target && rc_layouts[form.layout].absolute);
    return fits ? form : (struct fz_form){0};
}

static unsigned add_region(struct fz_generator *g, unsigned window, unsigned rank)
{
    struct fz_region *r = &g->program.regions[g->program.region_count];

    r->window = window;
    r->rank = rank;
    r->type = fz_below(g, fz_one_in(g, 2) ? RC_SAMPLE_TYPE_COUNT : FZ_DRAWN_TYPES);
    r->count = fz_draw_count(g, r->type);
    r->form = fz_draw_form(g, r->count, true);
    r->first_value = fz_below(g, RC_BOUNDARY_PAIRS);
    return g->program.region_count++;
}

/* The earlier steps of a region, as far as they limit what another step may do. */
struct history {
    unsigned steps;
    const struct fz_step *pending; /* in this epoch; all such steps use one operator */
    bool flushed;                  /* all of those are complete, and from one rank */
};

static struct history history_of(const struct fz_program *p, unsigned region, unsigned epoch)
{
    struct history history = {.flushed = true};
    bool mixed = false;

    for (const struct fz_step *s = p->steps; s < p->steps + p->step_count; s++) {
        history.steps += s->region == region;
        if (s->region != region || s->epoch != epoch)
            continue;
        const struct fz_step *before = history.pending;
        mixed = mixed || (before && (before->op != s->op ||
                                     rc_calls[before->call].effect != rc_calls[s->call].effect));
        history.flushed = history.flushed && (s->finish == FZ_FLUSH || s->finish == FZ_FLUSH_ALL) &&
                          (!before || before->rank == s->rank);
        history.pending = s;
    }
    if (history.pending && !history.flushed &&
        (mixed || rc_calls[history.pending->call].effect == RC_WRITES))
        history.steps = FZ_STEPS_A_REGION;
    return history;
}

/* `like` is a step that this one races with, or NULL. */
static void draw_call(struct fz_generator *g, struct fz_step *step, const struct fz_step *like)
{
    const struct fz_region *region = &g->program.regions[step->region];
    struct rc_case c = {.sync = &rc_syncs[g->program.epochs[step->epoch].mode],
                        .type = &rc_types[region->type]};

    do {
        step->call = fz_below(g, fz_one_in(g, 6) ? RC_CALL_COUNT : RC_PUT_C);
        c.call = &rc_calls[step->call];
        if (like)
            step->op = like->op;
        else
            step->op = c.call->effect == RC_ACCUMULATES ? fz_below(g, RC_OP_COUNT) : 0;
        c.op = &rc_ops[step->op];
    } while (!rc_is_legal(&c) || (c.call->one_element && region->count > 1) ||
             (like && c.call->effect != rc_calls[like->call].effect) ||
             /* Most pairs of operator and type are illegal, so few accumulates would be drawn. Half
              * of the puts and gets are drawn again to make up for that. */
             (!like && c.call->effect <= RC_READS && !fz_one_in(g, 2)));
}

/* Returns a region that can take another step, or the number of regions. */
static unsigned draw_used_region(struct fz_generator *g, unsigned epoch, unsigned locked_rank)
{
    const struct fz_program *p = &g->program;
    const struct fz_epoch *e = &p->epochs[epoch];

    if (p->region_count == 0 || fz_one_in(g, 2))
        return p->region_count;
    const unsigned region = fz_one_in(g, 2) ? p->region_count - 1 : fz_below(g, p->region_count);
    const bool usable = p->regions[region].window == e->window &&
                        history_of(p, region, epoch).steps < FZ_STEPS_A_REGION &&
                        (e->mode > RC_LOCK_SHARED || p->regions[region].rank == locked_rank);
    return usable ? region : p->region_count;
}

static void add_step(struct fz_generator *g, unsigned epoch, unsigned locked_rank)
{
    struct fz_program *p = &g->program;
    const struct fz_epoch *e = &p->epochs[epoch];
    struct fz_step step = {.epoch = epoch};

    step.region = draw_used_region(g, epoch, locked_rank);
    if (step.region == p->region_count)
        add_region(g, e->window,
                   e->mode > RC_LOCK_SHARED ? fz_below(g, FZ_MAX_RANKS) : locked_rank);
    const struct fz_region *region = &p->regions[step.region];
    const struct history history = history_of(p, step.region, epoch);
    step.rank = fz_one_in(g, 2) ? (region->rank + 1) % FZ_MAX_RANKS : fz_below(g, FZ_MAX_RANKS);
    if (history.pending && (history.flushed || fz_one_in(g, 2)))
        step.rank = history.pending->rank;
    draw_call(g, &step, history.flushed ? NULL : history.pending);

    const struct rc_call *call = &rc_calls[step.call];
    if (call->effect != RC_READS)
        step.origin = fz_draw_form(g, region->count, false);
    if (call->fetches)
        step.result = fz_draw_form(g, region->count, false);
    if (fz_is_passive(e) && fz_one_in(g, 2))
        step.finish = call->has_request && fz_one_in(g, 2)
                          ? FZ_WAIT
                          : FZ_FLUSH + fz_below(g, FZ_TEST - FZ_FLUSH);
    p->steps[p->step_count++] = step;
}

static void add_epoch(struct fz_generator *g)
{
    const unsigned epoch = g->program.epoch_count++;
    struct fz_epoch *e = &g->program.epochs[epoch];

    e->window = fz_below(g, g->program.window_count);
    e->mode = g->program.windows[e->window].hint == FZ_NO_LOCKS ? RC_FENCE + fz_below(g, 2)
                                                                : fz_below(g, RC_MODE_COUNT);
    e->asserts = fz_one_in(g, 3) ? fz_below(g, FZ_ALL_ASSERTS + 1) : 0;
    const unsigned locked_rank = fz_below(g, FZ_MAX_RANKS);
    for (unsigned steps = fz_below(g, 6); steps > 0; steps--)
        add_step(g, epoch, locked_rank);
}

struct fz_program fz_generate(uint64_t number)
{
    struct fz_generator g = {.seed = rc_mix(number, 0)};

    g.program.ranks = fz_one_in(&g, 4) ? 2 + fz_below(&g, 3) : FZ_MAX_RANKS;
    for (unsigned windows = 1 + fz_below(&g, 3); windows > 0; windows--)
        fz_add_window(&g);
    for (unsigned epochs = 1 + fz_below(&g, 6); epochs > 0; epochs--)
        add_epoch(&g);
    return g.program;
}
