#include "support/api/action.h"

#include <string.h>

struct rc_outline rc_outline_of(const struct rc_layout *layout, size_t count,
                                ptrdiff_t (*offset_of)(size_t i, const void *context),
                                const void *context)
{
    struct rc_outline outline = {.shortest = count};
    ptrdiff_t lowest = PTRDIFF_MAX;

    if (!layout || !layout->recipe)
        return (struct rc_outline){0};
    for (size_t first = 0, end = 1; first < count; first = end++, outline.pieces++) {
        const ptrdiff_t start = offset_of(first, context);
        while (end < count && offset_of(end, context) == start + (ptrdiff_t)(end - first))
            end++;
        if (end - first < outline.shortest)
            outline.shortest = end - first;
        if (start < lowest)
            lowest = start;
    }
    outline.layout = layout->name;
    outline.repeated = !layout->absolute && layout->recipe->instances((int)count) > 1;
    outline.shifted = lowest != 0 || layout->absolute;
    return outline;
}

void rc_describe_asserts(struct rc_traits *traits, int asserts)
{
    static const struct {
        int bit;
        const char *name;
    } names[] = {{MPI_MODE_NOCHECK, "nocheck"},
                 {MPI_MODE_NOSTORE, "nostore"},
                 {MPI_MODE_NOPUT, "noput"},
                 {MPI_MODE_NOPRECEDE, "noprecede"},
                 {MPI_MODE_NOSUCCEED, "nosucceed"}};

    for (size_t i = 0; i < RC_COUNT(names); i++)
        if (asserts & names[i].bit)
            rc_traits_add(traits, "assert", names[i].name);
}

void rc_describe_sync(struct rc_traits *traits, const struct rc_sync *sync)
{
    rc_traits_add(traits, "sync", rc_syncs[sync->mode].name);
    rc_describe_asserts(traits, sync->opening_assert | sync->closing_assert);
}

static void describe_call(struct rc_traits *traits, const struct rc_action *action)
{
    static const char *const effects[] = {[RC_WRITES] = "write",
                                          [RC_READS] = "read",
                                          [RC_ACCUMULATES] = "accumulate",
                                          [RC_SWAPS] = "swap"};
    const struct rc_call *call = action->call;
    const size_t plain_length = strlen(call->name) - strlen("_c");

    rc_traits_add(traits, "call", call->name);
    if (strcmp(call->name + plain_length, "_c") == 0)
        rc_state(traits, "call=%.*s", (int)plain_length, call->name);
    rc_traits_add(traits, "effect", effects[call->effect]);
    rc_traits_add_flag(traits, "fetches", call->fetches);
    rc_traits_add_flag(traits, "request", call->has_request);
    if (call->effect == RC_ACCUMULATES)
        rc_traits_add(traits, "op", action->op);
    if (action->finish)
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

static void describe_type(struct rc_traits *traits, const struct rc_type *type)
{
    rc_traits_add(traits, "type", type ? type->name : "other");
    if (!type)
        return;
    rc_traits_add(traits, "class", class_of(type));
    rc_traits_add_number(traits, "width", type->extent);
    if (strcmp(class_of(type), "integer") == 0)
        rc_traits_add_flag(traits, "signed", type->fields[0].number == RC_SIGNED);
    if (type->group == RC_GROUP_PAIR)
        rc_traits_add_flag(traits, "padded", rc_type_is_padded(type));
}

static bool has_layout(const struct rc_action *action, enum rc_side_index side)
{
    if (!action->sides[side].layout)
        return false;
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
    rc_traits_add(traits, "layout", outline->layout);
    rc_traits_add(traits, keys[side], outline->layout);
    if (outline->pieces > 1)
        rc_traits_add(traits, "scattered", names[side]);
    if (outline->repeated)
        rc_traits_add(traits, "repeated", names[side]);
    if (outline->shifted)
        rc_traits_add(traits, "shifted", names[side]);
}

size_t rc_messages_for(size_t parts, size_t bytes)
{
    enum { MESSAGE_BYTES = 2048 };

    return parts + bytes / MESSAGE_BYTES;
}

/* Libraries cut a long call at multiples of 4 KiB, and may treat what remains as a short call. The
 * result of an accumulate is unpacked on its own, so its pieces do not split the call. */
struct rc_sizes rc_sizes_of(const struct rc_action *action, size_t elements)
{
    enum { CUT_BYTES = 4096 };
    const size_t width = action->type ? action->type->extent : 1;
    struct rc_sizes sizes = {elements, elements * width, .piece = elements, .pieces = 1};
    bool is_derived = false;

    for (enum rc_side_index side = 0; side < RC_SIDE_COUNT; side++) {
        const struct rc_outline *outline = &action->sides[side];
        if (!has_layout(action, side))
            continue;
        is_derived = true;
        if (outline->pieces > sizes.pieces)
            sizes.pieces = outline->pieces;
        if (outline->shortest < sizes.piece &&
            (side != RC_RESULT_SIDE || action->call->effect == RC_READS))
            sizes.piece = outline->shortest;
    }
    sizes.is_long = sizes.bytes > CUT_BYTES;
    sizes.remainder = sizes.bytes % CUT_BYTES / width;
    sizes.messages = rc_messages_for(is_derived ? elements : 1, sizes.bytes);
    return sizes;
}

static void describe_sizes(struct rc_traits *traits, struct rc_sizes sizes)
{
    rc_traits_add_number(traits, "elements", sizes.elements);
    rc_traits_add_number(traits, "bytes", sizes.bytes);
    rc_traits_add_number(traits, "piece", sizes.piece);
    rc_traits_add_number(traits, "pieces", sizes.pieces);
    if (sizes.is_long)
        rc_traits_add_number(traits, "remainder", sizes.remainder);
}

void rc_describe_action(struct rc_traits *traits, const struct rc_action *action)
{
    describe_call(traits, action);
    describe_type(traits, action->type);
    for (enum rc_side_index side = 0; side < RC_SIDE_COUNT; side++)
        if (has_layout(action, side))
            describe_side(traits, &action->sides[side], side);
    for (size_t i = 0; i < action->length_count; i++)
        describe_sizes(traits, rc_sizes_of(action, action->lengths[i]));
}
