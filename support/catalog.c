#include "support/catalog.h"

#include "support/record.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TESTS = 256 };

static const struct rc_test *tests[MAX_TESTS];
static size_t test_count;

/* Sorted by name, because the order of constructors is the linker's choice. */
void rc_register(const struct rc_test *test)
{
    if (test_count == MAX_TESTS)
        rc_die("more than %d tests in one program", MAX_TESTS);
    size_t place = test_count++;
    for (; place > 0 && strcmp(tests[place - 1]->name, test->name) > 0; place--)
        tests[place] = tests[place - 1];
    tests[place] = test;
}

static size_t axis_count(const struct rc_claim *claim)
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

static const char *row_name(const struct rc_axis *axis, size_t row)
{
    return *(const char *const *)row_at(axis, row);
}

const char *rc_entry_row_name(const struct rc_entry *entry, size_t axis)
{
    return row_name(&entry->claim->axes[axis], entry->rows[axis]);
}

struct rc_case rc_entry_case(const struct rc_entry *entry)
{
    struct rc_case c = entry->claim->fixed;

    c.number = entry->number;
    for (size_t i = 0; i < axis_count(entry->claim); i++) {
        const struct rc_axis *axis = &entry->claim->axes[i];
        const void *row = row_at(axis, entry->rows[i]);
        memcpy((char *)&c + axis->field, &row, sizeof row);
    }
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
    for (size_t i = 0; i < axis_count(entry->claim); i++) {
        const struct rc_axis *axis = &entry->claim->axes[i];
        if (axis->keyed && entry->rows[i] == 0)
            continue;
        if (axis->keyed)
            end = append(end, id, "/", axis->name);
        end = append(end, id, axis->keyed ? "=" : "/", row_name(axis, entry->rows[i]));
    }
}

static bool applies(const struct rc_entry *entry)
{
    if (!entry->claim->applies)
        return true;
    const struct rc_case c = rc_entry_case(entry);
    return entry->claim->applies(&c);
}

static unsigned axis_bit(const struct rc_claim *claim, const char *name, size_t length)
{
    for (size_t i = 0; i < axis_count(claim); i++)
        if (strlen(claim->axes[i].name) == length && !strncmp(claim->axes[i].name, name, length))
            return 1U << i;
    rc_die("a quick product names no axis of its claim: %s", name);
}

/* For each set of axes that are off their defaults, lowers its tier if a product covers it. */
static void mark_products(const struct rc_claim *claim, const char *const *products,
                          enum rc_tier tier, enum rc_tier tiers[1 << RC_MAX_AXES])
{
    for (size_t i = 0; i < RC_MAX_PRODUCTS && products[i]; i++) {
        unsigned product = 0;
        for (const char *name = products[i]; *name; name += strspn(name, " ")) {
            const size_t length = strcspn(name, " ");
            product |= axis_bit(claim, name, length);
            name += length;
        }
        for (unsigned varied = 0; varied < 1 << RC_MAX_AXES; varied++)
            if ((varied & ~product) == 0)
                tiers[varied] = tier;
    }
}

static void assign_tiers(const struct rc_claim *claim, enum rc_tier tiers[1 << RC_MAX_AXES])
{
    const bool thinned = claim->full_only || claim->quick[0] || claim->quick_native[0];
    for (unsigned varied = 0; varied < 1 << RC_MAX_AXES; varied++)
        tiers[varied] = thinned ? RC_TIER_FULL : RC_TIER_QUICK;
    mark_products(claim, claim->quick_native, RC_TIER_QUICK_NATIVE, tiers);
    mark_products(claim, claim->quick, RC_TIER_QUICK, tiers);
}

static unsigned varied_axes(const struct rc_entry *entry)
{
    unsigned varied = 0;
    for (size_t i = 0; i < RC_MAX_AXES; i++)
        if (entry->rows[i] != 0)
            varied |= 1U << i;
    return varied;
}

static bool advance(struct rc_entry *entry)
{
    if (entry->claim->numbered)
        return ++entry->number < entry->claim->numbered;
    for (size_t i = axis_count(entry->claim); i-- > 0;) {
        if (++entry->rows[i] < entry->claim->axes[i].count)
            return true;
        entry->rows[i] = 0;
    }
    return false;
}

void rc_catalog_walk(enum rc_tier limit,
                     void (*visit)(const struct rc_entry *entry, enum rc_tier tier, void *context),
                     void *context)
{
    for (size_t t = 0; t < test_count; t++) {
        for (size_t k = 0; k < RC_MAX_CLAIMS && tests[t]->claims[k].run; k++) {
            struct rc_entry entry = {.test = tests[t], .claim = &tests[t]->claims[k]};
            enum rc_tier tiers[1 << RC_MAX_AXES];
            assign_tiers(entry.claim, tiers);
            do {
                const enum rc_tier tier = tiers[varied_axes(&entry)];
                if (tier <= limit && applies(&entry))
                    visit(&entry, tier, context);
            } while (advance(&entry));
        }
    }
}

/* Returns what follows separator and word at the start of `text`, or NULL. */
static const char *after(const char *text, char separator, const char *word)
{
    if (*text++ != separator)
        return NULL;
    while (*word && *text == *word) {
        text++;
        word++;
    }
    return !*word && (!*text || *text == '/' || *text == '=') ? text : NULL;
}

static const char *parse_row(const char *text, const struct rc_axis *axis, uint8_t *row)
{
    const char *value = axis->keyed ? after(text, '/', axis->name) : text;
    *row = 0;
    if (!value)
        return text;
    for (*row = axis->keyed ? 1 : 0; *row < axis->count; ++*row) {
        const char *rest = after(value, axis->keyed ? '=' : '/', row_name(axis, *row));
        if (rest)
            return rest;
    }
    return NULL;
}

static bool parse_claim(const char *text, struct rc_entry *entry)
{
    if (entry->claim->name)
        text = after(text, '/', entry->claim->name);
    if (text && entry->claim->numbered && text[0] == '/' && isdigit((unsigned char)text[1])) {
        char *end = NULL;
        entry->number = strtoull(text + 1, &end, 10);
        return !*end;
    }
    for (size_t i = 0; text && i < axis_count(entry->claim); i++)
        text = parse_row(text, &entry->claim->axes[i], &entry->rows[i]);
    return text && !*text && !entry->claim->numbered && applies(entry);
}

bool rc_catalog_find(const char *id, struct rc_entry *entry)
{
    const size_t length = strcspn(id, "/");
    for (size_t t = 0; t < test_count; t++) {
        if (strncmp(tests[t]->name, id, length) != 0 || tests[t]->name[length])
            continue;
        for (size_t k = 0; k < RC_MAX_CLAIMS && tests[t]->claims[k].run; k++) {
            *entry = (struct rc_entry){.test = tests[t], .claim = &tests[t]->claims[k]};
            if (parse_claim(id + length, entry))
                return true;
        }
    }
    return false;
}
