#include "support/program/fields.h"
#include "support/runtime/check.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CANDIDATES = 4096, MOST_VISITED = 600, MOST_COMBINED = 8, COUNT_STEPS = 16 };

/* The measures of how complex a program is. The first one that differs decides. */
enum { STEPS, ITEMS, RANKS, OPTIONS, ELEMENTS, ROWS, COSTS };

struct candidate {
    uint64_t cost[COSTS];
    struct fz_program program;
};

struct search {
    struct candidate start;
    struct candidate *candidates;
    size_t count;
    bool keep_calls;
};

static void compute_cost(struct candidate *c)
{
    const struct fz_program *p = &c->program;

    memset(c->cost, 0, sizeof c->cost);
    c->cost[STEPS] = p->step_count;
    c->cost[ITEMS] = p->window_count + p->epoch_count + p->region_count;
    c->cost[RANKS] = p->ranks;
    for (const struct fz_kind *kind = fz_kinds; kind < fz_kinds + FZ_KIND_COUNT; kind++) {
        for (unsigned item = 0; item < fz_item_count(p, kind); item++) {
            for (const struct fz_field *field = kind->fields; field->name; field++) {
                const unsigned value = fz_get(p, fz_member(kind, item, field));

                c->cost[OPTIONS] += field->is_option && value;
                c->cost[ROWS] += value;
            }
        }
    }
    for (const struct fz_step *step = p->steps; step < p->steps + p->step_count; step++) {
        c->cost[OPTIONS] += step->rank % p->ranks == p->regions[step->region].rank % p->ranks;
        c->cost[ELEMENTS] += p->regions[step->region].count;
    }
}

static int compare_candidates(const void *a, const void *b)
{
    const struct candidate *x = a;
    const struct candidate *y = b;

    for (size_t i = 0; i < COSTS; i++)
        if (x->cost[i] != y->cost[i])
            return x->cost[i] < y->cost[i] ? -1 : 1;
    return 0;
}

static void repair_form(struct fz_form *form, bool is_used)
{
    const bool is_predefined =
        form->datatype && fz_datatype_at(form->datatype)->root->constructor == FZ_PREDEFINED;

    if (!is_used || (!form->layout && !is_predefined))
        *form = (struct fz_form){0};
}

static void repair_epoch(struct fz_epoch *e, const struct fz_window *w)
{
    if (e->mode != RC_PSCW)
        e->group = e->polls = 0;
    e->locks_all &= e->mode <= RC_LOCK_SHARED;
    e->chained &= e->mode == RC_FENCE;
    e->reattaches &= w->flavour == RC_DYNAMIC;
}

/* Drops what a change has made meaningless, so that fewer candidates are illegal. */
static void repair(struct fz_program *p)
{
    for (struct fz_window *w = p->windows; w < p->windows + p->window_count; w++)
        if (w->flavour == RC_ALLOCATE || w->flavour == RC_SHARED)
            w->memory = FZ_USUAL;
    for (struct fz_epoch *e = p->epochs; e < p->epochs + p->epoch_count; e++)
        repair_epoch(e, &p->windows[e->window]);
    for (struct fz_step *step = p->steps; step < p->steps + p->step_count; step++) {
        const struct rc_call *call = &rc_calls[step->call];

        repair_form(&p->regions[step->region].form, true);
        repair_form(&step->origin, call->effect != RC_READS);
        repair_form(&step->result, call->fetches);
        if (step->part != FZ_EACH)
            step->length = 0;
        if (call->effect != RC_ACCUMULATES)
            step->op = 0;
        if ((step->finish == FZ_WAIT || step->finish == FZ_TEST) && !call->has_request)
            step->finish = FZ_FLUSH_LOCAL;
        if (step->finish == FZ_WAIT_LATE && !call->has_request)
            step->finish = FZ_AT_END;
    }
}

static void offer(struct search *search, struct fz_program program)
{
    struct candidate *candidate = &search->candidates[search->count];

    repair(&program);
    if (search->count == MOST_CANDIDATES || fz_broken_rule(&program))
        return;
    candidate->program = program;
    compute_cost(candidate);
    search->count += compare_candidates(candidate, &search->start) < 0;
}

/* Offers it with and without the epochs and windows that have nothing left in them. */
static void offer_pruned(struct search *search, struct fz_program p, unsigned epoch)
{
    const unsigned window = p.epochs[epoch].window;

    offer(search, p);
    for (unsigned i = p.epoch_count; i-- > 0;) {
        bool used = i == epoch;

        for (unsigned k = 0; k < p.step_count; k++)
            used = used || p.steps[k].epoch == i;
        if (!used)
            fz_remove_epoch(&p, i);
    }
    for (unsigned i = p.window_count; i-- > 0;)
        if (i != window)
            fz_remove_window(&p, i);
    offer(search, p);
}

static void offer_steps(struct search *search, const struct fz_program *start)
{
    for (unsigned i = 0; i < start->step_count; i++) {
        const struct fz_step *kept = &start->steps[i];
        struct fz_program alone = *start;
        struct fz_program region = *start;
        struct fz_program without = *start;

        for (unsigned k = start->step_count; k-- > 0;) {
            if (k != i)
                fz_remove_step(&alone, k);
            if (start->steps[k].region != kept->region)
                fz_remove_step(&region, k);
        }
        fz_remove_step(&without, i);
        offer_pruned(search, alone, kept->epoch);
        offer_pruned(search, region, kept->epoch);
        offer(search, without);
    }
}

/* If a failure needs several steps, offer_steps can remove only one step in each round, and a round
 * costs a launch. So ranges of 2, 4, 8... steps are also removed, or kept alone. */
static void offer_step_ranges(struct search *search, const struct fz_program *start)
{
    for (unsigned length = 2; length < start->step_count; length *= 2) {
        for (unsigned first = 0; first < start->step_count; first += length / 2) {
            struct fz_program only = *start;
            struct fz_program without = *start;

            for (unsigned k = start->step_count; k-- > 0;)
                fz_remove_step(k >= first && k < first + length ? &without : &only, k);
            offer_pruned(search, only, start->steps[first].epoch);
            offer(search, without);
        }
    }
}

static void offer_epochs_and_windows(struct search *search, const struct fz_program *start)
{
    for (unsigned i = 0; i < start->epoch_count; i++) {
        struct fz_program alone = *start;
        struct fz_program without = *start;

        for (unsigned k = start->step_count; k-- > 0;)
            if (start->steps[k].epoch != i)
                fz_remove_step(&alone, k);
        offer_pruned(search, alone, i);
        while (alone.step_count > 0)
            fz_remove_step(&alone, 0);
        offer_pruned(search, alone, i);
        fz_remove_epoch(&without, i);
        offer(search, without);
        while (without.epoch_count > i)
            fz_remove_epoch(&without, i);
        offer(search, without);
    }
    for (unsigned i = 0; i < start->window_count; i++) {
        struct fz_program without = *start;

        fz_remove_window(&without, i);
        offer(search, without);
        offer(search, (struct fz_program){start->ranks, 1, .windows = {start->windows[i]}});
    }
}

/* A failure may need a particular value, which a region loses when it is cut short. So a region of
 * one or two elements is tried with each first value. */
static void offer_count(struct search *search, struct fz_program p, unsigned region, unsigned count)
{
    p.regions[region].count = count;
    offer(search, p);
    for (unsigned value = 0; count <= 2 && value < RC_BOUNDARY_PAIRS; value++) {
        p.regions[region].first_value = value;
        offer(search, p);
    }
}

static void offer_counts(struct search *search, const struct fz_program *start, unsigned region)
{
    static const unsigned few[] = {1, 2, 3, 4, 6, 8, 12, 24, 36, 72};
    const unsigned count = start->regions[region].count;
    const unsigned granule = count % RC_LAYOUT_GRANULE ? 1 : RC_LAYOUT_GRANULE;

    if (start->regions[region].form.datatype)
        return;
    for (size_t i = 0; i < RC_COUNT(few); i++)
        offer_count(search, *start, region, few[i]);
    for (unsigned i = 1; i < COUNT_STEPS && count > COUNT_STEPS; i++) {
        offer_count(search, *start, region, (count >> i) / granule * granule);
        offer_count(search, *start, region, count / granule * i / COUNT_STEPS * granule);
    }
}

/* The values below this are tried in place of the member's own. */
static unsigned bound_of(const struct search *search, const struct fz_field *field, unsigned value)
{
    static const char *const essential[] = {"flavour", "type", "op", "call", "idle"};

    for (size_t i = 0; search->keep_calls && i < RC_COUNT(essential); i++)
        if (strcmp(field->name, essential[i]) == 0)
            return 0;
    if (field->limit == FZ_MAX_COUNT)
        return field->is_option && value > 0;
    return search->keep_calls && field->rows ? value > 0 : value;
}

/* Lowers each member, and collects the options that are set. */
static size_t offer_members(struct search *search, const struct fz_program *start,
                            size_t options[MOST_COMBINED])
{
    size_t count = 0;

    for (const struct fz_kind *kind = fz_kinds; kind < fz_kinds + FZ_KIND_COUNT; kind++) {
        for (unsigned item = 0; item < fz_item_count(start, kind); item++) {
            for (const struct fz_field *field = kind->fields; field->name; field++) {
                const size_t member = fz_member(kind, item, field);
                const unsigned bound = bound_of(search, field, fz_get(start, member));
                struct fz_program p = *start;

                for (unsigned value = 0; value < bound; value++) {
                    fz_set(&p, member, value);
                    offer(search, p);
                }
                if (field->is_option && bound > 0 && count < MOST_COMBINED)
                    options[count++] = member;
            }
        }
    }
    return count;
}

/* Each round costs a launch, so options are dropped in every combination at once. */
static void offer_options(struct search *search, const struct fz_program *start)
{
    size_t options[MOST_COMBINED];
    const size_t count = offer_members(search, start, options);

    for (unsigned set = 1; set < 1U << count; set++) {
        struct fz_program p = *start;

        for (size_t i = 0; i < count; i++)
            if (set >> i & 1)
                fz_set(&p, options[i], 0);
        offer(search, p);
    }
}

static void offer_ranks(struct search *search, struct fz_program p)
{
    for (unsigned ranks = p.ranks; p.ranks = --ranks, ranks >= 2;)
        offer(search, p);
    p.ranks = 2;
    for (unsigned i = 0; i < p.step_count; i++) {
        p.steps[i].rank = 0;
        p.regions[p.steps[i].region].rank = 1;
    }
    offer(search, p);
}

void fz_reduce(const struct fz_program *program, bool keep_calls, fz_visitor *visit)
{
    struct search search = {.start.program = *program, .keep_calls = keep_calls};

    search.candidates = rc_alloc(MOST_CANDIDATES + 1, sizeof *search.candidates);
    compute_cost(&search.start);
    offer_steps(&search, program);
    offer_step_ranges(&search, program);
    offer_epochs_and_windows(&search, program);
    offer_ranks(&search, *program);
    offer_options(&search, program);
    for (unsigned region = 0; region < program->region_count; region++)
        offer_counts(&search, program, region);

    qsort(search.candidates, search.count, sizeof *search.candidates, compare_candidates);
    for (size_t i = 0; i < search.count && i < MOST_VISITED; i++)
        visit(&search.candidates[i].program);
    free(search.candidates);
}
