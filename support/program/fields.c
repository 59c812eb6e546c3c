#include "support/program/fields.h"

#include <string.h>

/* clang-format off */
#define KIND(kind) #kind, offsetof(struct fz_program, kind##_count), \
    offsetof(struct fz_program, kind##s), sizeof(struct fz_##kind)
#define NUMBER(name, kind, member, limit) {name, offsetof(struct fz_##kind, member), limit, NULL, 0, false, false}
#define BITS(name, kind, member, limit) {name, offsetof(struct fz_##kind, member), limit, NULL, 0, true, false}
#define TEXT(name, kind, member) \
    {name, offsetof(struct fz_##kind, member), FZ_MAX_COUNT, NULL, 0, true, true}
#define ROW(name, kind, member, table) \
    {name, offsetof(struct fz_##kind, member), RC_COUNT(table), table, sizeof *(table), true, false}

const struct fz_kind fz_kinds[] = {
    {KIND(window), {ROW("flavour", window, flavour, rc_flavours),
                    ROW("comm", window, comm, fz_comms),
                    ROW("unit", window, unit, fz_units),
                    BITS("skewed", window, skewed, 2),
                    ROW("hint", window, hint, fz_hints),
                    ROW("memory", window, memory, fz_memories),
                    BITS("brief", window, brief, 2),
                    BITS("unit_bytes", window, unit_bytes, FZ_MAX_COUNT),
                    TEXT("info", window, info),
                    BITS("attachments", window, attachments, FZ_MAX_COUNT),
                    BITS("unchecked", window, unchecked, 2)}},
    {KIND(epoch),  {NUMBER("window", epoch, window, FZ_MAX_ITEMS),
                    ROW("mode", epoch, mode, rc_syncs),
                    BITS("asserts", epoch, asserts, FZ_ALL_ASSERTS + 1),
                    ROW("overlap", epoch, overlap, fz_overlaps),
                    ROW("group", epoch, group, fz_groups),
                    BITS("polls", epoch, polls, 2),
                    BITS("locks_all", epoch, locks_all, 2),
                    BITS("chained", epoch, chained, 2),
                    BITS("inspected", epoch, inspected, 2),
                    BITS("reattaches", epoch, reattaches, 2)}},
    {KIND(region), {NUMBER("window", region, window, FZ_MAX_ITEMS),
                    NUMBER("rank", region, rank, FZ_MAX_RANKS),
                    ROW("type", region, type, rc_types),
                    NUMBER("count", region, count, FZ_MAX_COUNT),
                    ROW("cell", region, form.cell, fz_cells),
                    ROW("layout", region, form.layout, rc_layouts),
                    NUMBER("first_value", region, first_value, RC_BOUNDARY_PAIRS),
                    ROW("place", region, place, fz_places),
                    BITS("rich", region, rich, 2),
                    TEXT("datatype", region, form.datatype)}},
    {KIND(step),   {NUMBER("epoch", step, epoch, FZ_MAX_ITEMS),
                    NUMBER("region", step, region, FZ_MAX_ITEMS),
                    NUMBER("rank", step, rank, FZ_MAX_RANKS),
                    ROW("finish", step, finish, fz_finishes),
                    ROW("origin_cell", step, origin.cell, fz_cells),
                    ROW("origin", step, origin.layout, rc_layouts),
                    ROW("result_cell", step, result.cell, fz_cells),
                    ROW("result", step, result.layout, rc_layouts),
                    ROW("op", step, op, rc_ops),
                    ROW("call", step, call, rc_calls),
                    ROW("part", step, part, fz_parts),
                    ROW("memory", step, memory, fz_memories),
                    BITS("frees", step, frees, 2),
                    ROW("traffic", step, traffic, fz_traffics),
                    NUMBER("length", step, length, FZ_MAX_COUNT),
                    NUMBER("idle", step, idle, 2),
                    TEXT("origin_datatype", step, origin.datatype),
                    TEXT("result_datatype", step, result.datatype)}},
};
/* clang-format on */

unsigned fz_item_count(const struct fz_program *program, const struct fz_kind *kind)
{
    return fz_get(program, kind->count_offset);
}

size_t fz_member(const struct fz_kind *kind, unsigned item, const struct fz_field *field)
{
    return kind->items_offset + item * kind->size + field->offset;
}

unsigned fz_get(const struct fz_program *program, size_t member)
{
    unsigned value = 0;

    memcpy(&value, (const char *)program + member, sizeof value);
    return value;
}

void fz_set(struct fz_program *program, size_t member, unsigned value)
{
    memcpy((char *)program + member, &value, sizeof value);
}
