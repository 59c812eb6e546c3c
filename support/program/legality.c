/* Checks a program against the rules of the standard and of the program format. */
#include "support/program/program.h"

static const char *window_rule(const struct fz_window *w)
{
    if (w->flavour == RC_DYNAMIC && w->unit)
        return "a dynamic window has a displacement unit";
    if ((w->skewed || w->memory) && (w->flavour == RC_ALLOCATE || w->flavour == RC_SHARED))
        return "a base or memory for a window whose memory the library chooses";
    return w->skewed && FZ_SKEW % fz_units[w->unit].bytes ? "the unit does not divide the skew"
                                                          : NULL;
}

static const char *form_rule(struct fz_form form, unsigned count, bool is_used)
{
    if (!is_used && form.layout)
        return "a layout for a buffer that the call does not describe";
    if (form.cell && !form.layout)
        return "cells without a layout";
    return count == 0 || count % fz_granule(form) ? "the count does not fit a layout" : NULL;
}

static const char *call_rule(const struct fz_step *step, const struct fz_region *region,
                             const struct fz_epoch *epoch)
{
    const struct rc_call *call = &rc_calls[step->call];
    const struct rc_type *type = &rc_types[region->type];

    if ((call->has_request || step->finish != FZ_AT_END) && epoch->mode >= RC_FENCE)
        return "a request or flush outside a passive epoch";
    if ((step->finish == FZ_WAIT || step->finish == FZ_TEST || step->finish == FZ_WAIT_LATE) &&
        !call->has_request)
        return "a wait without a request";
    if (call->one_element && region->count != 1 && step->part == FZ_WHOLE)
        return "several elements in a call that takes one";
    if (call->effect == RC_SWAPS && !rc_swap_takes(type))
        return "compare-and-swap does not take the type";
    if (call->effect != RC_ACCUMULATES)
        return step->op ? "an operator for a call that takes none" : NULL;
    if (step->op == RC_NO_OP && !call->fetches)
        return "MPI_NO_OP in a call that does not fetch";
    return rc_op_takes(&rc_ops[step->op], type) ? NULL : "the operator does not take the type";
}

static const char *pair_rule(const struct fz_program *p, const struct fz_step *a,
                             const struct fz_step *b)
{
    const struct fz_epoch *epoch = &p->epochs[a->epoch];
    const enum rc_effect effect = rc_calls[a->call].effect;

    if (a->epoch != b->epoch)
        return fz_phase_of(p, a->epoch) > b->epoch ? "steps out of the order of their epochs"
                                                   : NULL;
    if (epoch->mode <= RC_LOCK_SHARED && !epoch->locks_all &&
        p->regions[a->region].rank != p->regions[b->region].rank)
        return "an access to a rank that is not locked";
    if (a->region != b->region || fz_is_over_before(p, a, b))
        return NULL;
    if (effect != rc_calls[b->call].effect || effect == RC_WRITES)
        return "conflicting accesses";
    const bool one_reads =
        (a->op == RC_NO_OP || b->op == RC_NO_OP) && p->windows[epoch->window].hint != FZ_SAME_OP;
    return a->op == b->op || one_reads ? NULL : "concurrent accumulates with different operators";
}

/* A rank may block while it waits for an exclusive lock. The rank that holds the lock must not wait
 * for that rank meanwhile, or the program would deadlock. */
static const char *deadlock_rule(const struct fz_program *p, const struct fz_step *step)
{
    const unsigned phase = fz_phase_of(p, step->epoch);
    bool holder_waits = fz_phase_end(p, phase) > phase + 1 || p->epochs[phase].locks_all;
    bool contended = false;

    for (const struct fz_step *s = p->steps; s <= step; s++) {
        if (s->epoch < phase)
            continue;
        holder_waits = holder_waits || s->traffic;
        contended = contended || (p->epochs[s->epoch].mode == RC_LOCK &&
                                  s->rank != fz_first_origin(p, s->epoch));
    }
    return contended && holder_waits ? "a contended lock whose holder waits for other ranks" : NULL;
}

const char *fz_step_rule(const struct fz_program *p, const struct fz_step *step)
{
    if (step->epoch >= p->epoch_count || step->region >= p->region_count)
        return "a step in no epoch, or on no region";
    const struct fz_region *region = &p->regions[step->region];
    if (region->window != p->epochs[step->epoch].window)
        return "an access outside an epoch of its window";
    const struct rc_call *call = &rc_calls[step->call];
    const bool takes_layouts = !call->one_element && step->part == FZ_WHOLE;
    const char *const rules[] = {
        rc_layouts[region->form.layout].absolute ? "MPI_BOTTOM at the target" : NULL,
        form_rule(region->form, region->count, takes_layouts),
        form_rule(step->origin, region->count, takes_layouts && call->effect != RC_READS),
        form_rule(step->result, region->count, takes_layouts && call->fetches),
        call_rule(step, region, &p->epochs[step->epoch]),
        deadlock_rule(p, step),
        step->part != FZ_WHOLE && rc_types[region->type].extent %
                                      (size_t)fz_units[p->windows[region->window].unit].bytes
            ? "an element that the displacement unit cannot reach"
            : NULL,
    };

    for (size_t i = 0; i < RC_COUNT(rules); i++)
        if (rules[i])
            return rules[i];
    for (const struct fz_step *earlier = p->steps; earlier < step; earlier++)
        if (pair_rule(p, earlier, step))
            return pair_rule(p, earlier, step);
    return NULL;
}

static const char *region_rule(const struct fz_program *p, unsigned region)
{
    unsigned steps = 0;

    for (unsigned i = 0; i < p->step_count; i++)
        steps += p->steps[i].region == region;
    /* With more steps, sums and products could leave the range in which they are exact. */
    return steps < 1 || steps > FZ_STEPS_A_REGION ? "a region needs 1 to 3 steps" : NULL;
}

static const char *overlap_rule(const struct fz_program *p, unsigned epoch)
{
    const struct fz_epoch *before = fz_beside(p, epoch, -1);

    if (epoch == 0 && p->epochs[0].overlap)
        return "a first epoch that overlaps an earlier one";
    return before && before >= &p->epochs[fz_phase_of(p, epoch)] ? "two open epochs on one window"
                                                                 : NULL;
}

const char *fz_epoch_rule(const struct fz_program *p, const struct fz_epoch *epoch)
{
    if (epoch->window >= p->window_count)
        return "an epoch on no window";
    const struct fz_window *w = &p->windows[epoch->window];
    if (epoch->mode < RC_FENCE && w->hint == FZ_NO_LOCKS)
        return "a lock despite no_locks";
    if (epoch->mode < RC_FENCE && w->flavour == RC_CREATE && w->memory != FZ_USUAL &&
        w->memory != FZ_ALLOC_MEM)
        return "a lock on memory that is not from MPI_Alloc_mem";
    if (((epoch->group || epoch->polls) && epoch->mode != RC_PSCW) ||
        (epoch->locks_all && epoch->mode > RC_LOCK_SHARED) ||
        (epoch->chained && epoch->mode != RC_FENCE) ||
        (epoch->reattaches && w->flavour != RC_DYNAMIC))
        return "an option that the epoch's mode or window does not have";
    return overlap_rule(p, (unsigned)(epoch - p->epochs));
}

const char *fz_broken_rule(const struct fz_program *program)
{
    const char *rule = NULL;

    if (program->ranks < 1 || program->ranks > FZ_MAX_RANKS)
        return "a program needs 1 to 8 ranks";
    for (unsigned i = 0; !rule && i < program->window_count; i++)
        rule = window_rule(&program->windows[i]);
    for (unsigned i = 0; !rule && i < program->epoch_count; i++)
        rule = fz_epoch_rule(program, &program->epochs[i]);
    for (unsigned i = 0; !rule && i < program->step_count; i++)
        rule = fz_step_rule(program, &program->steps[i]);
    for (unsigned i = 0; !rule && i < program->region_count; i++)
        rule = region_rule(program, i);
    return rule;
}
