/* The rules of the standard, and of the program format, checked after the fact. */
#include "support/fuzz/program.h"

static const char *window_rule(const struct fz_window *w)
{
    if (w->flavour == RC_DYNAMIC && w->unit)
        return "a dynamic window has a displacement unit";
    if (w->skewed && (w->flavour == RC_ALLOCATE || w->flavour == RC_SHARED))
        return "the library chooses the base of a skewed window";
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
    if (step->finish == FZ_WAIT && !call->has_request)
        return "a wait without a request";
    if (call->one_element && region->count != 1)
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
        return a->epoch > b->epoch ? "steps out of the order of their epochs" : NULL;
    if (epoch->mode <= RC_LOCK_SHARED && p->regions[a->region].rank != p->regions[b->region].rank)
        return "an access to a rank that is not locked";
    if (a->region != b->region ||
        (a->rank == b->rank && (a->finish == FZ_FLUSH || a->finish == FZ_FLUSH_ALL)))
        return NULL;
    if (effect != rc_calls[b->call].effect || effect == RC_WRITES)
        return "conflicting accesses";
    const bool one_reads =
        (a->op == RC_NO_OP || b->op == RC_NO_OP) && p->windows[epoch->window].hint != FZ_SAME_OP;
    return a->op == b->op || one_reads ? NULL : "concurrent accumulates with different operators";
}

static const char *step_rule(const struct fz_program *p, const struct fz_step *step)
{
    if (step->epoch >= p->epoch_count || step->region >= p->region_count)
        return "a step in no epoch, or on no region";
    const struct fz_region *region = &p->regions[step->region];
    const struct rc_call *call = &rc_calls[step->call];
    const char *const rules[] = {
        region->window != p->epochs[step->epoch].window ? "an access outside an epoch of its window"
                                                        : NULL,
        rc_layouts[region->form.layout].absolute ? "MPI_BOTTOM at the target" : NULL,
        form_rule(region->form, region->count, !call->one_element),
        form_rule(step->origin, region->count, !call->one_element && call->effect != RC_READS),
        form_rule(step->result, region->count, !call->one_element && call->fetches),
        call_rule(step, region, &p->epochs[step->epoch]),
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
    /* With more, sums and products could leave the range in which they are exact. */
    return steps < 1 || steps > FZ_STEPS_A_REGION ? "a region needs 1 to 3 steps" : NULL;
}

static const char *epoch_rule(const struct fz_program *p, const struct fz_epoch *epoch)
{
    if (epoch->window >= p->window_count)
        return "an epoch on no window";
    return epoch->mode < RC_FENCE && p->windows[epoch->window].hint == FZ_NO_LOCKS
               ? "a lock despite no_locks"
               : NULL;
}

const char *fz_broken_rule(const struct fz_program *program)
{
    const char *rule = NULL;

    if (program->ranks < 1 || program->ranks > FZ_MAX_RANKS || program->window_count == 0)
        return "a program needs 1 to 8 ranks and a window";
    for (unsigned i = 0; !rule && i < program->window_count; i++)
        rule = window_rule(&program->windows[i]);
    for (unsigned i = 0; !rule && i < program->epoch_count; i++)
        rule = epoch_rule(program, &program->epochs[i]);
    for (unsigned i = 0; !rule && i < program->step_count; i++)
        rule = step_rule(program, &program->steps[i]);
    for (unsigned i = 0; !rule && i < program->region_count; i++)
        rule = region_rule(program, i);
    return rule;
}
