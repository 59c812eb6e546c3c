#include "support/runtime/entry.h"

#include "support/runtime/check.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

size_t rc_claim_axis_count(const struct rc_claim *claim)
{
    size_t count = 0;
    while (count < RC_MAX_AXES && claim->axes[count].name)
        count++;
    return count;
}

static const void *row_at(const struct rc_axis *axis, size_t row)
{
    return (const char *)axis->rows + row * axis->stride;
}

const char *rc_axis_row_name(const struct rc_axis *axis, size_t row)
{
    return *(const char *const *)row_at(axis, row);
}

const char *rc_entry_row_name(const struct rc_entry *entry, size_t axis)
{
    return rc_axis_row_name(&entry->claim->axes[axis], entry->rows[axis]);
}

void rc_case_set_row(struct rc_case *c, const struct rc_axis *axis, size_t index)
{
    const void *row = row_at(axis, index);
    memcpy((char *)c + axis->field, &row, sizeof row);
}

struct rc_case rc_entry_case(const struct rc_entry *entry)
{
    struct rc_case c = entry->claim->fixed;

    c.number = entry->number;
    for (size_t i = 0, count = rc_claim_axis_count(entry->claim); i < count; i++)
        rc_case_set_row(&c, &entry->claim->axes[i], entry->rows[i]);
    return c;
}

static char *append(char *end, const char *id, const char *separator, const char *word)
{
    if ((size_t)(end - id) + strlen(separator) + strlen(word) >= RC_MAX_ID)
        rc_die("a case id is longer than %d characters: %s...", RC_MAX_ID, id);
    return stpcpy(stpcpy(end, separator), word);
}

void rc_entry_id(const struct rc_entry *entry, char id[RC_MAX_ID])
{
    char *end = append(id, id, "", entry->test->name);
    if (entry->claim->name)
        end = append(end, id, "/", entry->claim->name);
    if (entry->claim->numbered)
        snprintf(end, RC_MAX_ID - (size_t)(end - id), "/%" PRIu64, entry->number);
    for (size_t i = 0; i < rc_claim_axis_count(entry->claim); i++) {
        const struct rc_axis *axis = &entry->claim->axes[i];
        if (axis->keyed && entry->rows[i] == 0)
            continue;
        if (axis->keyed)
            end = append(end, id, "/", axis->name);
        end = append(end, id, axis->keyed ? "=" : "/", rc_axis_row_name(axis, entry->rows[i]));
    }
    if (entry->more_ranks)
        append(end, id, "", RC_MORE_RANKS_SUFFIX);
}

int rc_entry_ranks(const struct rc_entry *entry)
{
    return entry->more_ranks ? RC_MORE_RANKS : entry->claim->min_ranks;
}
