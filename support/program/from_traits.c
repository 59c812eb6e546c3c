/* Builds programs that do what a fixed case does, as candidates for its reproducer. They are made
 * from the case's traits alone, so this works for any test that states them. */
#include "common/traits.h"
#include "support/program/fields.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ACTIONS = 4, REPEATS = 3 };

/* Returns the key's next value in the action at `*rest`, or NULL. It holds until the next call. */
static const char *next_value(const char **rest, const char *key)
{
    static char value[RC_MAX_ID];

    for (struct rc_trait trait; rc_trait_next(rest, &trait);) {
        if (rc_trait_has_key(&trait, key)) {
            snprintf(value, sizeof value, "%.*s", (int)trait.value_length, trait.value);
            return value;
        }
    }
    return NULL;
}

static const char *value_of(const char *action, const char *key)
{
    return next_value(&action, key);
}

static bool says(const char *action, const char *key, const char *wanted)
{
    for (const char *value; (value = next_value(&action, key));)
        if (strcmp(value, wanted) == 0)
            return true;
    return false;
}

static unsigned number_in(const char *text)
{
    const unsigned long long number = text ? strtoull(text, NULL, 10) : 0;
    return number < FZ_MAX_COUNT ? (unsigned)number : 0;
}

/* A value that programs have no word for leaves the member as it is. */
static void take(struct fz_program *p, unsigned kind, const char *field, const char *value)
{
    if (value)
        (void)fz_parse_field(p, &fz_kinds[kind], field, value);
}

static void add_window(struct fz_program *p, const char *action)
{
    struct fz_window *w = &p->windows[p->window_count++];

    take(p, FZ_WINDOWS, "flavour", value_of(action, "flavour"));
    take(p, FZ_WINDOWS, "comm", value_of(action, "comm"));
    take(p, FZ_WINDOWS, "hint", value_of(action, "hint"));
    if (w->flavour != RC_DYNAMIC)
        take(p, FZ_WINDOWS, "unit", value_of(action, "unit"));
    if (w->flavour == RC_CREATE || w->flavour == RC_DYNAMIC) {
        w->skewed = says(action, "base", "skewed");
        if (says(action, "role", "window"))
            take(p, FZ_WINDOWS, "memory", value_of(action, "storage"));
    }
    w->brief = says(action, "repeats", "window");
}

static void add_epoch(struct fz_program *p, const char *action)
{
    static const char *const asserts[] = {"nocheck", "nostore", "noput", "noprecede", "nosucceed"};

    if (value_of(action, "after")) {
        p->epoch_count++;
        take(p, FZ_EPOCHS, "mode", value_of(action, "after"));
    }
    struct fz_epoch *e = &p->epochs[p->epoch_count++];

    take(p, FZ_EPOCHS, "mode", value_of(action, "sync"));
    for (size_t i = 0; i < RC_COUNT(asserts); i++)
        e->asserts |= (unsigned)says(action, "assert", asserts[i]) << i;
    if (e->mode == RC_PSCW && says(action, "group", "empty"))
        e->group = FZ_PARTNERS;
    e->locks_all = e->mode == RC_LOCK_SHARED && says(action, "target", "all");
    e->reattaches = p->windows[0].flavour == RC_DYNAMIC && says(action, "detaches", "yes");
}

/* Calls whose order matters go to one region, and others to one each. */
static void add_step(struct fz_program *p, const char *action, unsigned elements, bool to_self)
{
    const unsigned outstanding = number_in(value_of(action, "outstanding"));
    struct fz_step *step = &p->steps[p->step_count++];

    if (p->region_count == 0 || !says(action, "ordered", "yes")) {
        p->regions[p->region_count++] = (struct fz_region){.rank = !to_self, .rich = 1};
        take(p, FZ_REGIONS, "type", value_of(action, "type"));
        take(p, FZ_REGIONS, "layout", value_of(action, "target_layout"));
    }
    struct fz_region *region = &p->regions[p->region_count - 1];

    *step = (struct fz_step){p->epoch_count - 1, .region = p->region_count - 1};
    take(p, FZ_STEPS, "call", value_of(action, "call"));
    take(p, FZ_STEPS, "finish", value_of(action, "finish"));
    if (rc_calls[step->call].effect == RC_ACCUMULATES)
        take(p, FZ_STEPS, "op", value_of(action, "op"));
    if (rc_calls[step->call].effect != RC_READS)
        take(p, FZ_STEPS, "origin", value_of(action, "origin_layout"));
    if (rc_calls[step->call].fetches)
        take(p, FZ_STEPS, "result", value_of(action, "result_layout"));
    if (!says(action, "role", "window"))
        take(p, FZ_STEPS, "memory", value_of(action, "storage"));
    if (elements == 1 && outstanding > 1) {
        step->part = FZ_EACH;
        elements = outstanding;
    }
    region->count = elements > region->count ? elements : region->count;
}

static void offer(struct fz_program p, fz_visitor *visit)
{
    for (unsigned i = 0; i < p.region_count; i++)
        for (unsigned k = 0; k < p.step_count; k++)
            if (p.steps[k].region == i && p.regions[i].count > 1 && !p.steps[k].part &&
                rc_calls[p.steps[k].call].one_element)
                p.steps[k].part = FZ_LAST;
    if (!fz_broken_rule(&p))
        visit(&p);
}

/* Copies the first `steps` steps with their regions, moved on by some ranks and epochs. */
static void copy_steps(struct fz_program *p, unsigned steps, unsigned ranks, unsigned epochs)
{
    const unsigned regions = steps ? p->steps[steps - 1].region + 1 : 0;

    if (p->step_count + steps > FZ_MAX_ITEMS)
        return;
    for (unsigned i = 0; i < steps; i++) {
        struct fz_step *step = &p->steps[p->step_count++];
        *step = p->steps[i];
        step->region += p->region_count;
        step->rank = (step->rank + ranks) % p->ranks;
        step->epoch += epochs;
    }
    for (unsigned i = 0; i < regions; i++) {
        struct fz_region *region = &p->regions[p->region_count++];
        *region = p->regions[i];
        region->rank = (region->rank + ranks) % p->ranks;
    }
}

/* As in a fixed case, every rank makes the calls. An epoch with single locks has one target. */
static struct fz_program by_every_rank(struct fz_program p)
{
    const unsigned steps = p.step_count;
    const struct fz_epoch epoch = p.epochs[p.epoch_count - 1];
    const bool one_target = epoch.mode <= RC_LOCK_SHARED && !epoch.locks_all;

    for (unsigned rank = 1; rank < p.ranks; rank++) {
        if (one_target)
            p.epochs[p.epoch_count++] = epoch;
        copy_steps(&p, steps, rank, one_target ? rank : 0);
    }
    return p;
}

/* What an epoch leaves behind may show only in later ones, with or without its asserts. */
static struct fz_program with_history(struct fz_program p, bool keeps_asserts)
{
    const unsigned steps = p.step_count;
    struct fz_epoch epoch = p.epochs[p.epoch_count - 1];

    epoch.asserts = keeps_asserts ? epoch.asserts : 0;
    for (unsigned i = 1; i < REPEATS; i++) {
        p.epochs[p.epoch_count++] = epoch;
        copy_steps(&p, steps, 0, i);
    }
    return p;
}

static struct fz_program with_racing_step(struct fz_program p, unsigned rank)
{
    p.steps[p.step_count] = p.steps[p.step_count - 1];
    p.steps[p.step_count++].rank = rank;
    return p;
}

static void offer_contexts(struct fz_program p, const char *action, fz_visitor *visit)
{
    if (number_in(value_of(action, "windows")) > 1)
        p.windows[p.window_count++] = p.windows[0];
    offer(p, visit);
    if (p.step_count == 1 && p.regions[0].count == 1) {
        struct fz_program other = p;
        while (++other.regions[0].first_value < RC_BOUNDARY_PAIRS)
            offer(other, visit);
    }
    if (p.step_count > 0 && says(action, "ordered", "yes"))
        offer(with_racing_step(p, 0), visit);
    if (p.step_count > 0 && says(action, "contended", "yes"))
        offer(with_racing_step(p, p.ranks - 1), visit);
    offer(by_every_rank(p), visit);
    offer(with_history(p, false), visit);
    offer(with_history(p, true), visit);
    if (!fz_is_passive(&p.epochs[p.epoch_count - 1]))
        offer(with_history(by_every_rank(p), true), visit);
}

static struct fz_program frame_of(const char *action, unsigned ranks)
{
    struct fz_program p = {.ranks = ranks};

    add_window(&p, action);
    add_epoch(&p, action);
    return p;
}

static void offer_action(const char *action, unsigned ranks, fz_visitor *visit)
{
    const char *rest = action;

    if (!value_of(action, "flavour"))
        offer((struct fz_program){.ranks = ranks}, visit);
    else if (!value_of(action, "effect"))
        offer_contexts(frame_of(action, ranks), action, visit);
    for (const char *value;
         value_of(action, "effect") && (value = next_value(&rest, "elements"));) {
        const unsigned elements = number_in(value);
        for (int to_self = 0; to_self <= 1; to_self++) {
            struct fz_program p = frame_of(action, ranks);
            add_step(&p, action, elements, to_self);
            if (says(action, "target", to_self ? "self" : "peer"))
                offer_contexts(p, action, visit);
        }
    }
}

void fz_from_traits(const char *traits, unsigned ranks, fz_visitor *visit)
{
    struct fz_program together = frame_of(traits, ranks);
    const char *action = traits;

    for (int i = 0; action && i < MOST_ACTIONS; action = rc_action_next(action), i++) {
        offer_action(action, ranks, visit);
        if (value_of(action, "effect"))
            add_step(&together, action, number_in(value_of(action, "elements")),
                     !says(action, "target", "peer"));
    }
    if (together.step_count > 1)
        offer_contexts(together, traits, visit);
}
