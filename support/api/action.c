#include "support/api/action.h"

#include <string.h>

struct rc_outline rc_outline_of(const struct rc_layout *layout, size_t count,
                                ptrdiff_t (*place)(size_t i, const void *context),
                                const void *context)
{
    struct rc_outline outline = {layout, .shortest = count};
    ptrdiff_t lowest = PTRDIFF_MAX;

    if (!layout || !layout->recipe)
        return (struct rc_outline){0};
    for (size_t first = 0, end = 1; first < count; first = end++, outline.pieces++) {
        const ptrdiff_t start = place(first, context);
        while (end < count && place(end, context) == start + (ptrdiff_t)(end - first))
            end++;
        if (end - first < outline.shortest)
            outline.shortest = end - first;
        if (start < lowest)
            lowest = start;
    }
    outline.repeated = !layout->absolute && layout->recipe->instances((int)count) > 1;
    outline.shifted = lowest != 0 || layout->absolute;
    return outline;
}

void rc_describe_sync(struct rc_traits *traits, const struct rc_sync *sync)
{
    static const struct {
        int bit;
        const char *name;
    } asserts[] = {{MPI_MODE_NOCHECK, "nocheck"},
                   {MPI_MODE_NOSTORE, "nostore"},
                   {MPI_MODE_NOPUT, "noput"},
                   {MPI_MODE_NOPRECEDE, "noprecede"},
                   {MPI_MODE_NOSUCCEED, "nosucceed"}};

    rc_traits_add(traits, "sync", rc_syncs[sync->mode].name);
    for (size_t i = 0; i < RC_COUNT(asserts); i++)
        if ((sync->opening_assert | sync->closing_assert) & asserts[i].bit)
            rc_traits_add(traits, "assert", asserts[i].name);
}

static void describe_call(struct rc_traits *traits, const struct rc_action *action)
{
    static const char *const effects[] = {[RC_WRITES] = "write",
                                          [RC_READS] = "read",
                                          [RC_ACCUMULATES] = "accumulate",
                                          [RC_SWAPS] = "swap"};
    const struct rc_call *call = action->call;

    rc_traits_add(traits, "call", call->name);
    if (call >= &rc_calls[RC_PUT_C] && call < &rc_calls[RC_CALL_COUNT])
        rc_traits_add(traits, "call", (call - RC_PUT_C)->name);
    rc_traits_add(traits, "effect", effects[call->effect]);
    rc_traits_add_flag(traits, "fetches", call->fetches);
    rc_traits_add_flag(traits, "request", call->has_request);
    if (call->effect == RC_ACCUMULATES)
        rc_traits_add(traits, "op", action->op->name);
    rc_traits_add(traits, "finish", action->finish);
}

static const char *class_of(const struct rc_type *type)
{
    switch (type->group) {
    case RC_GROUP_FLOATING:
        return "real";
    case RC_GROUP_LOGICAL:
        return "logical";
    case RC_GROUP_COMPLEX:
        return "complex";
    case RC_GROUP_BYTE:
        return "byte";
    case RC_GROUP_PAIR:
        return "pair";
    case RC_GROUP_TEXT:
        return "text";
    default:
        return "integer";
    }
}

void rc_describe_type(struct rc_traits *traits, const struct rc_type *type)
{
    rc_traits_add(traits, "type", type->name);
    rc_traits_add(traits, "class", class_of(type));
    rc_traits_add_number(traits, "width", type->extent);
    if (strcmp(class_of(type), "integer") == 0)
        rc_traits_add_flag(traits, "signed", type->fields[0].number == RC_SIGNED);
    if (type->group == RC_GROUP_PAIR)
        rc_traits_add_flag(traits, "padded",
                           (size_t)type->fields[0].width + type->fields[1].width < type->extent);
}

static bool is_used(const struct rc_action *action, enum rc_side_index side)
{
    if (side == RC_ORIGIN_SIDE)
        return action->call->effect != RC_READS;
    return side == RC_TARGET_SIDE || action->call->fetches;
}

static void describe_side(struct rc_traits *traits, const struct rc_outline *outline,
                          enum rc_side_index side)
{
    static const char *const names[] = {"origin", "target", "result"};
    static const char *const keys[] = {"origin_layout", "target_layout", "result_layout"};

    rc_traits_add(traits, "derived", names[side]);
    rc_traits_add(traits, "layout", outline->layout->name);
    rc_traits_add(traits, keys[side], outline->layout->name);
    if (outline->pieces > 1)
        rc_traits_add(traits, "scattered", names[side]);
    if (outline->repeated)
        rc_traits_add(traits, "repeated", names[side]);
    if (outline->shifted)
        rc_traits_add(traits, "shifted", names[side]);
}

/* The result of an accumulate is unpacked on its own, and does not split the call. */
static void describe_sizes(struct rc_traits *traits, const struct rc_action *action)
{
    size_t shortest = SIZE_MAX;
    size_t pieces = 1;

    for (enum rc_side_index side = 0; side < RC_SIDE_COUNT; side++) {
        const struct rc_outline *outline = &action->sides[side];
        if (!outline->layout || !is_used(action, side))
            continue;
        describe_side(traits, outline, side);
        if (outline->pieces > pieces)
            pieces = outline->pieces;
        if (outline->shortest < shortest &&
            (side != RC_RESULT_SIDE || action->call->effect == RC_READS))
            shortest = outline->shortest;
    }
    for (size_t i = 0; i < action->length_count; i++) {
        const size_t elements = action->lengths[i];
        rc_traits_add_number(traits, "elements", elements);
        rc_traits_add_number(traits, "bytes", elements * action->type->extent);
        rc_traits_add_number(traits, "piece", elements < shortest ? elements : shortest);
    }
    rc_traits_add_number(traits, "pieces", pieces);
}

void rc_describe_action(struct rc_traits *traits, const struct rc_action *action)
{
    describe_call(traits, action);
    rc_describe_type(traits, action->type);
    describe_sizes(traits, action);
}
