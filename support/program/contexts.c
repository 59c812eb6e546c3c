/* Generates programs that vary what surrounds a call: earlier calls, other epochs, the kind of
 * memory. A step is drawn at random, and drawn again if it breaks a rule. Each draw is a statement
 * of its own, for the reason given in generate.c. */
#include "support/program/generate.h"

enum { MOST_WINDOWS = 4, MOST_PHASES = 8, MOST_STEPS = 7, ATTEMPTS = 12, MOST_SINGLE_CALLS = 300 };

/* Bugs in sequences need several calls between the same two ranks, so most ranks are drawn from the
 * first three. The other draws reach the rest of a large job. */
enum { USUAL_RANKS = 3 };

/* The origin and target that most steps of an epoch share, so that their calls affect each
 * other. */
struct route {
    unsigned origin;
    unsigned target;
};

/* 0, or one time in `odds` any other value below the limit. */
static unsigned rarely(struct fz_generator *g, unsigned odds, unsigned limit)
{
    return fz_one_in(g, odds) ? 1 + fz_below(g, limit - 1) : 0;
}

static unsigned draw_rank(struct fz_generator *g)
{
    return fz_below(g, fz_one_in(g, 4) ? FZ_MAX_RANKS : USUAL_RANKS);
}

static struct route draw_route(struct fz_generator *g)
{
    const unsigned low = draw_rank(g);
    const unsigned high = fz_one_in(g, 4) ? draw_rank(g) : (low + 1) % FZ_MAX_RANKS;

    return fz_one_in(g, 2) ? (struct route){low, high} : (struct route){high, low};
}

static void add_window(struct fz_generator *g)
{
    struct fz_window *w = &g->program.windows[g->program.window_count];

    fz_add_window(g);
    if (g->ordinary_only) {
        w->skewed = 0;
        if (w->comm > FZ_REVERSED)
            w->comm = FZ_SAME;
    }
    if (w->flavour == RC_CREATE || w->flavour == RC_DYNAMIC)
        w->memory = rarely(g, 3, FZ_MEMORY_COUNT);
    w->brief = fz_one_in(g, 2);
}

static unsigned draw_type(struct fz_generator *g)
{
    static const char *const ordinary[] = {"int32", "int32",  "int32", "int64",
                                           "int64", "double", "int16", "int8"};

    if (!g->ordinary_only && fz_one_in(g, 2))
        return fz_below(g, FZ_DRAWN_TYPES);
    return (unsigned)(rc_type_named(ordinary[fz_below(g, RC_COUNT(ordinary))]) - rc_types);
}

static void draw_size(struct fz_generator *g, struct fz_region *r)
{
    if (!g->ordinary_only && fz_one_in(g, 3))
        r->count = fz_draw_count(g, r->type);
    else if (fz_one_in(g, 3))
        r->count = 1;
    else if (fz_one_in(g, 3))
        r->count = RC_LAYOUT_GRANULE * (1 + fz_below(g, 4));
    else if (fz_one_in(g, 8))
        r->count = 1 + (40U << fz_below(g, 10));
    else
        r->count = 2 + fz_below(g, 8);
}

/* Libraries send the pieces of a derived datatype one by one, which is slow for a large count. So
 * ordinary programs use one only with a multiple of RC_LAYOUT_GRANULE, which draw_size keeps
 * small. */
static struct fz_form draw_form(struct fz_generator *g, unsigned count, bool is_target)
{
    if (g->ordinary_only && count % RC_LAYOUT_GRANULE)
        return (struct fz_form){0};
    return fz_draw_form(g, count, is_target);
}

static struct fz_region draw_region(struct fz_generator *g, unsigned window, unsigned rank)
{
    const struct fz_program *p = &g->program;
    const struct fz_region *before = NULL;
    struct fz_region r = {window, rank, .rich = 1};

    for (unsigned i = 0; i < p->region_count; i++)
        if (p->regions[i].window == window)
            before = &p->regions[i];
    r.type = before && !fz_one_in(g, 4) ? before->type : draw_type(g);
    if (before && before->type == r.type && fz_one_in(g, 3))
        r.count = before->count;
    else
        draw_size(g, &r);
    r.form = draw_form(g, r.count, true);
    r.first_value = fz_below(g, RC_BOUNDARY_PAIRS);
    if (!before || fz_one_in(g, 4))
        return r;
    if (fz_one_in(g, 6))
        r.place = FZ_FAR;
    else
        r.place = before->rank == rank ? FZ_NEXT : FZ_LEVEL;
    return r;
}

/* Returns a region that can take another step, or the number of regions if a new one is to be
 * made. */
static unsigned draw_used_region(struct fz_generator *g)
{
    const struct fz_program *p = &g->program;
    unsigned steps = 0;

    if (p->step_count == 0 || fz_one_in(g, 3))
        return p->region_count;
    const unsigned region =
        fz_one_in(g, 3) ? fz_below(g, p->region_count) : p->steps[p->step_count - 1].region;
    for (unsigned i = 0; i < p->step_count; i++)
        steps += p->steps[i].region == region;
    return steps < FZ_STEPS_A_REGION ? region : p->region_count;
}

static unsigned draw_op(struct fz_generator *g)
{
    static const unsigned ordinary[] = {RC_SUM,     RC_SUM,   RC_SUM, RC_SUM,  RC_REPLACE,
                                        RC_REPLACE, RC_NO_OP, RC_MAX, RC_PROD, RC_BXOR};

    if (!g->ordinary_only && fz_one_in(g, 2))
        return fz_below(g, RC_OP_COUNT);
    return ordinary[fz_below(g, RC_COUNT(ordinary))];
}

/* Puts and gets are drawn most often, since applications use them most, and libraries merge and
 * cache them. */
static void draw_call(struct fz_generator *g, struct fz_step *step, const struct fz_region *region)
{
    if (fz_one_in(g, 4))
        step->call = fz_below(g, RC_GET_ACCUMULATE);
    else
        step->call = fz_below(g, fz_one_in(g, 12) ? RC_CALL_COUNT : RC_PUT_C);
    const struct rc_call *call = &rc_calls[step->call];

    if (call->effect == RC_ACCUMULATES)
        step->op = draw_op(g);
    if (region->count > 1 && (call->one_element || fz_one_in(g, 6)))
        step->part = region->count > MOST_SINGLE_CALLS || fz_one_in(g, 2) ? FZ_LAST : FZ_EACH;
    if (step->part == FZ_WHOLE && call->effect != RC_READS)
        step->origin = draw_form(g, region->count, false);
    if (step->part == FZ_WHOLE && call->fetches)
        step->result = draw_form(g, region->count, false);
    if (step->origin.layout || step->result.layout || region->form.layout)
        step->frees = fz_one_in(g, 2);
}

static unsigned draw_finish(struct fz_generator *g, const struct rc_call *call)
{
    static const unsigned waits[] = {FZ_WAIT, FZ_WAIT, FZ_TEST, FZ_WAIT_LATE};
    static const unsigned flushes[] = {FZ_FLUSH, FZ_FLUSH, FZ_FLUSH_ALL, FZ_FLUSH_LOCAL,
                                       FZ_FLUSH_LOCAL_ALL};

    if (call->has_request && fz_one_in(g, 3))
        return waits[fz_below(g, RC_COUNT(waits))];
    return fz_one_in(g, 2) ? FZ_LATER : flushes[fz_below(g, RC_COUNT(flushes))];
}

/* Regions are laid out in the order in which they are made, so calls would only ever move to higher
 * addresses. Swapping the last two makes some move to lower ones. */
static void swap_last_regions(struct fz_program *p)
{
    const unsigned low = p->region_count - 2;
    const struct fz_region first = p->regions[low];
    const struct fz_region second = p->regions[low + 1];

    p->regions[low] = second;
    p->regions[low].place = first.place;
    p->regions[low + 1] = first;
    p->regions[low + 1].place = second.place;
    for (struct fz_step *step = p->steps; step < p->steps + p->step_count; step++)
        if (step->region >= low)
            step->region = 2 * low + 1 - step->region;
}

static bool try_step(struct fz_generator *g, unsigned epoch, struct route usual)
{
    struct fz_program *p = &g->program;
    const struct fz_epoch *e = &p->epochs[epoch];
    const struct route route = fz_one_in(g, 5) ? draw_route(g) : usual;
    struct fz_step *step = &p->steps[p->step_count];

    *step = (struct fz_step){epoch, draw_used_region(g), .rank = route.origin};
    const bool is_new = step->region == p->region_count;
    if (is_new) {
        const unsigned target = fz_one_in(g, 8) ? draw_rank(g) : route.target;
        p->regions[step->region] = draw_region(g, e->window, target);
    }
    draw_call(g, step, &p->regions[step->region]);
    if (fz_is_passive(e))
        step->finish = draw_finish(g, &rc_calls[step->call]);
    step->memory = rarely(g, 3, FZ_MEMORY_COUNT);
    step->traffic =
        step->finish == FZ_FLUSH && fz_one_in(g, 4) ? FZ_BARRIER : rarely(g, 8, FZ_TRAFFIC_COUNT);
    p->step_count++;
    p->region_count += is_new;
    if (fz_step_rule(p, step)) {
        p->step_count--;
        p->region_count -= is_new;
        return false;
    }
    if (is_new && step->region > 0 && p->regions[step->region - 1].window == e->window &&
        fz_one_in(g, 4))
        swap_last_regions(p);
    return true;
}

/* Half of the epochs repeat the mode of the one before. Applications tend to do so, and a library
 * keeps its state between epochs separately for each mode. */
static struct fz_epoch draw_epoch(struct fz_generator *g, unsigned window)
{
    const struct fz_program *p = &g->program;
    struct fz_epoch e = {window, .mode = fz_below(g, RC_MODE_COUNT)};

    if (p->epoch_count > 0 && fz_one_in(g, 2))
        e.mode = p->epochs[p->epoch_count - 1].mode;
    e.asserts = rarely(g, 5, FZ_ALL_ASSERTS + 1);
    e.inspected = fz_one_in(g, 2);
    if (e.mode == RC_PSCW) {
        e.group = fz_below(g, FZ_GROUP_COUNT + 1) % FZ_GROUP_COUNT;
        if (fz_one_in(g, 3))
            e.group = FZ_INVOLVED;
        e.polls = fz_one_in(g, 4);
    }
    e.locks_all = e.mode <= RC_LOCK_SHARED && fz_one_in(g, 3);
    e.chained = e.mode == RC_FENCE && !fz_one_in(g, 3);
    e.reattaches = p->windows[window].flavour == RC_DYNAMIC && fz_one_in(g, 4);
    return e;
}

static void add_epoch(struct fz_generator *g, unsigned window, unsigned overlap)
{
    struct fz_program *p = &g->program;

    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        p->epochs[p->epoch_count] = draw_epoch(g, window);
        p->epochs[p->epoch_count++].overlap = overlap;
        if (!fz_epoch_rule(p, &p->epochs[p->epoch_count - 1]))
            return;
        p->epoch_count--;
    }
}

/* The caller goes through the windows in order, so that a brief window is usually freed before the
 * next is made, and its handle and address can be reused. */
static void add_phase(struct fz_generator *g, unsigned window, struct route route)
{
    struct fz_program *p = &g->program;
    const unsigned first = p->epoch_count;

    add_epoch(g, fz_one_in(g, 5) ? fz_below(g, p->window_count) : window, FZ_ALONE);
    if (p->epoch_count == first)
        return;
    for (unsigned more = rarely(g, 3, 3); more > 0; more--) {
        const unsigned other = fz_below(g, p->window_count);
        add_epoch(g, other, 1 + fz_below(g, FZ_OVERLAP_COUNT - 1));
    }
    const unsigned epochs = p->epoch_count - first;
    for (unsigned steps = fz_one_in(g, 6) ? 0 : epochs + fz_below(g, MOST_STEPS); steps > 0;
         steps--)
        for (int attempt = 0; attempt < ATTEMPTS && p->step_count < FZ_MAX_ITEMS; attempt++)
            if (try_step(g, first + fz_below(g, epochs), route))
                break;
}

struct fz_program fz_generate_context(uint64_t number, bool ordinary_only)
{
    struct fz_generator g = {.seed = rc_mix(number, 1), .ordinary_only = ordinary_only};

    g.program.ranks = !ordinary_only && fz_one_in(&g, 4) ? 2 + fz_below(&g, 3) : FZ_MAX_RANKS;
    for (unsigned windows = 1 + fz_below(&g, MOST_WINDOWS - ordinary_only); windows > 0; windows--)
        add_window(&g);
    const unsigned phases = 2 + fz_below(&g, MOST_PHASES - 1);
    struct route route = draw_route(&g);
    for (unsigned phase = 0; phase < phases; phase++) {
        if (!fz_one_in(&g, 2))
            route = draw_route(&g);
        add_phase(&g, phase * g.program.window_count / phases, route);
    }
    return g.program;
}
