/* Decides whether a call is one that a fault hits. */
#include "datatype.h"
#include "fault.h"
#include "window.h"

static bool is_indexed(int combiner)
{
    return combiner == MPI_COMBINER_INDEXED || combiner == MPI_COMBINER_HINDEXED ||
           combiner == MPI_COMBINER_INDEXED_BLOCK || combiner == MPI_COMBINER_HINDEXED_BLOCK;
}

static bool has_layout(struct shape shape, enum layout layout)
{
    if (layout == LAYOUT_ANY)
        return true;
    if (!shape_is_valid(shape))
        return false;

    const struct type_facts type = type_facts(shape.type);
    const bool named = type.combiner == MPI_COMBINER_NAMED;
    const bool gapped = type.size < type.true_extent;

    switch (layout) {
    case LAYOUT_PLAIN:
        return named && type.size == type.extent;
    case LAYOUT_GAPPED:
        return !named && gapped;
    case LAYOUT_VECTOR:
        return type.combiner == MPI_COMBINER_VECTOR && gapped;
    case LAYOUT_INDEXED:
        return is_indexed(type.combiner);
    case LAYOUT_RESIZED:
        return type.combiner == MPI_COMBINER_RESIZED;
    case LAYOUT_ANY:
        break;
    }
    return true;
}

static bool has_type(const struct call *call, MPI_Datatype type)
{
    return call->target.type == type && (!call->origin.type || call->origin.type == type) &&
           (!call->result.type || call->result.type == type);
}

static bool data_matches(const struct trigger *trigger, const struct call *call)
{
    const MPI_Aint bytes = shape_bytes(call->target);

    if (bytes == 0 || call->rank == MPI_PROC_NULL)
        return trigger->even_if_empty;
    return bytes >= trigger->min_bytes &&
           (!trigger->element_bytes || bytes == trigger->element_bytes * call->target.count) &&
           has_layout(call->origin, trigger->origin) && has_layout(call->result, trigger->result) &&
           has_layout(call->target, trigger->target);
}

static bool arguments_match(const struct trigger *trigger, const struct call *call)
{
    return (!trigger->op || call->op == trigger->op) &&
           (!trigger->type || has_type(call, trigger->type)) &&
           (call->asserts & trigger->asserts) == trigger->asserts &&
           (!call_is_operation(call) || data_matches(trigger, call));
}

static enum target target_of(const struct call *call)
{
    return call->rank == window_rank(call->win) ? TARGET_SELF : TARGET_PEER;
}

static bool window_matches(const struct trigger *trigger, const struct call *call)
{
    if (call->win == MPI_WIN_NULL)
        return call->id == CALL_INIT || call_makes_window(call);
    return (!trigger->flavor || window_flavor(call->win) == trigger->flavor) &&
           (!trigger->epoch || window_state(call->win)->epoch == trigger->epoch) &&
           (!trigger->opened_by || history_of(call)->epoch.opened_by == trigger->opened_by) &&
           (!trigger->min_ranks || creation_of(call)->ranks >= trigger->min_ranks) &&
           (!trigger->rank || target_of(call) == trigger->rank);
}

bool trigger_matches(const struct trigger *trigger, const struct call *call)
{
    return (call->id == trigger->call || trigger->calls >> call->id & 1) &&
           arguments_match(trigger, call) && window_matches(trigger, call) &&
           (!trigger->only_if || trigger->only_if(call));
}
