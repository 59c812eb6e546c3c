/* Checks a program against the rules of the standard and of the program format. */
#include "common/trace.h"
#include "support/program/program.h"

#include <string.h>

static bool are_hints(const char *text)
{
    enum { LONGEST = 1000 };

    for (size_t words = 0, at = 0; at < LONGEST; words++, at++) {
        const size_t length = strspn(text + at, RC_HINT_LETTERS);
        at += length;
        if (length == 0 || length > RC_LONGEST_HINT_WORD || text[at] != (words % 2 ? ';' : '='))
            return length > 0 && length <= RC_LONGEST_HINT_WORD && words % 2 && !text[at];
    }
    return false;
}

static const char *window_rule(const struct fz_window *w)
{
    if (w->flavour == RC_DYNAMIC && fz_unit_of(w) != 1)
        return "a dynamic window has a displacement unit";
    if (w->attachments > (w->flavour == RC_DYNAMIC ? FZ_MAX_ATTACHMENTS : 0))
        return "too many attachments for the window";
    if (w->info && !are_hints(fz_text_at(w->info)))
        return "hints that are not KEY=VALUE;KEY=VALUE";
    if ((w->skewed || w->memory) && (w->flavour == RC_ALLOCATE || w->flavour == RC_SHARED))
        return "a base or memory for a window whose memory the library chooses";
    return w->skewed && FZ_SKEW % fz_unit_of(w) ? "the unit does not divide the skew" : NULL;
}

static bool is_mixed(struct fz_form form)
{
    return form.datatype && fz_datatype_at(form.datatype)->elements > 0 &&
           !fz_datatype_at(form.datatype)->root->element;
}

static const char *datatype_rule(struct fz_form form, const struct fz_region *region, bool sends)
{
    const struct fz_datatype *d = fz_datatype_at(form.datatype);

    if (d->problem)
        return d->problem;
    if (form.cell || (d->root->constructor == FZ_PREDEFINED) != (form.layout == RC_PLAIN))
        return "a layout that is not like its datatype";
    if (rc_layouts[form.layout].absolute
            ? !strchr(fz_signatures[d->root->constructor].arguments, 'A')
            : d->low < -FZ_MOST_SPAN || d->high > FZ_MOST_SPAN || d->low % d->width != 0)
        return "a datatype whose addresses cannot be moved to another buffer";
    if (d->elements > 0 &&
        &rc_types[region->type] != (is_mixed(form) ? rc_type_named("byte") : d->root->element))
        return "a datatype of other elements than its region";
    return d->elements < region->count || (sends && d->elements > region->count)
               ? "sides with different amounts of data"
               : NULL;
}

/* The side that `sends` has just the region's elements, and the other may have room for more. Only
 * a region with a datatype of its own can be empty. */
static const char *form_rule(struct fz_form form, const struct fz_region *region, bool is_used,
                             bool sends)
{
    if (!is_used && (form.layout || form.datatype))
        return "a layout for a buffer that the call does not describe";
    if (form.datatype)
        return datatype_rule(form, region, sends);
    if (form.cell && !form.layout)
        return "cells without a layout";
    return (region->count == 0 && (!region->form.datatype || form.layout)) ||
                   region->count % fz_granule(form)
               ? "the count does not fit a layout"
               : NULL;
}

/* Several kinds of element are modelled as bytes, which is right only for a put or get with such a
 * type on both sides. */
static const char *mixture_rule(const struct fz_step *step, const struct fz_region *region)
{
    const enum rc_effect effect = rc_calls[step->call].effect;
    const bool at_origin = is_mixed(step->origin) || is_mixed(step->result);

    if (region->count == 0 || (!at_origin && !is_mixed(region->form)))
        return NULL;
    return effect > RC_READS || at_origin != is_mixed(region->form)
               ? "several kinds of element, other than on both sides of a put or get"
               : NULL;
}

static const char *part_rule(const struct fz_program *p, const struct fz_step *step)
{
    const struct fz_region *region = &p->regions[step->region];

    if (step->idle && (step->call != RC_GET || step->finish || step->part || step->traffic))
        return "an idle step that is more than a get";
    if (step->length &&
        (step->part != FZ_EACH || region->count % step->length || rc_calls[step->call].one_element))
        return "a length that the calls cannot have";
    return step->part != FZ_WHOLE && fz_call_length(p, step) * rc_types[region->type].extent %
                                         (size_t)fz_unit_of(&p->windows[region->window])
               ? "an element that the displacement unit cannot reach"
               : NULL;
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
        form_rule(region->form, region, takes_layouts, call->fetches),
        form_rule(step->origin, region, takes_layouts && call->effect != RC_READS, true),
        form_rule(step->result, region, takes_layouts && call->fetches, false),
        mixture_rule(step, region),
        call_rule(step, region, &p->epochs[step->epoch]),
        deadlock_rule(p, step),
        part_rule(p, step),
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

/* The other words of a program come to less than a quarter of FZ_MAX_TEXT. */
static bool fits_text(const struct fz_program *p)
{
    size_t bytes = 0;

    for (unsigned i = 0; i < p->window_count; i++)
        bytes += strlen(fz_text_at(p->windows[i].info));
    for (unsigned i = 0; i < p->region_count; i++)
        bytes += strlen(fz_text_at(p->regions[i].form.datatype));
    for (const struct fz_step *step = p->steps; step < p->steps + p->step_count; step++)
        bytes +=
            strlen(fz_text_at(step->origin.datatype)) + strlen(fz_text_at(step->result.datatype));
    return bytes < (size_t)FZ_MAX_TEXT / 4 * 3;
}

const char *fz_broken_rule(const struct fz_program *program)
{
    const char *rule = NULL;

    if (program->ranks < 1 || program->ranks > FZ_MAX_RANKS)
        return "a program needs 1 to 8 ranks";
    if (!fits_text(program))
        return "datatypes whose text is too long";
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
