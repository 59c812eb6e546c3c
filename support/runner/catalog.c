#include "support/runner/catalog.h"

#include "common/traits.h"
#include "support/api/call.h"
#include "support/api/description.h"
#include "support/runner/covering.h"
#include "support/runtime/check.h"

#include <ctype.h>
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
    size_t index = test_count++;
    for (; index > 0 && strcmp(tests[index - 1]->name, test->name) > 0; index--)
        tests[index] = tests[index - 1];
    tests[index] = test;
}

/* Whether the case also runs on RC_MORE_RANKS ranks; see entry.h. One that starts MPI itself does
 * not, since each copy would cost a launch. Nor does a generated program, which has its own rank
 * count. */
static bool has_copy_on_more_ranks(const struct rc_entry *entry)
{
    return entry->test->runner != &rc_on_its_own && !entry->claim->numbered &&
           entry->claim->min_ranks < RC_MORE_RANKS &&
           rc_condition_holds("target=all", rc_entry_traits(entry));
}

static bool has_case(const struct rc_claim *claim, const struct rc_case *c)
{
    return rc_is_legal(c) && (!claim->applies || claim->applies(c));
}

static bool applies(const struct rc_entry *entry)
{
    const struct rc_case c = rc_entry_case(entry);
    return has_case(entry->claim, &c);
}

/* Reads a list of axes, like "sync op type:6". */
static struct rc_axis_set axis_set_of(const struct rc_claim *claim, const char *names)
{
    struct rc_axis_set axis_set = {0};

    for (const char *name = names; *name; name += strspn(name, " ")) {
        const size_t length = strcspn(name, " :");
        size_t i = 0;
        while (i < rc_claim_axis_count(claim) && (strlen(claim->axes[i].name) != length ||
                                                  strncmp(claim->axes[i].name, name, length) != 0))
            i++;
        if (i == rc_claim_axis_count(claim))
            rc_die("a quick product names no axis of its claim: %s", name);
        axis_set.rows[i] =
            name[length] == ':' ? strtoul(name + length + 1, NULL, 10) : claim->axes[i].count;
        if (axis_set.rows[i] == 0 || axis_set.rows[i] > claim->axes[i].count)
            rc_die("a quick product asks for rows that its axis lacks: %s", name);
        name += strcspn(name, " ");
    }
    return axis_set;
}

/* A claim's grid has a mark for each case. We store the case's tier there, and rc_cover reads and
 * writes the same marks, so the two enums must agree. */
_Static_assert((int)RC_TIER_QUICK_NATIVE == RC_POINT_PICKED && (int)RC_TIER_FULL == RC_POINT_SPARE,
               "covering moves cases from the full level to the native quick one");

static void mark_products(const struct rc_grid *grid, const struct rc_claim *claim,
                          const char *const *products, enum rc_tier tier)
{
    for (size_t i = 0; i < RC_MAX_PRODUCTS && products[i]; i++) {
        const struct rc_axis_set axis_set = axis_set_of(claim, products[i]);
        struct rc_grid product = {.axes = grid->axes};
        uint8_t rows[RC_MAX_AXES] = {0};

        memcpy(product.rows, axis_set.rows, sizeof product.rows);
        do {
            uint8_t *mark = rc_grid_mark(grid, rows);
            if (*mark != RC_POINT_ILLEGAL)
                *mark = (uint8_t)tier;
        } while (rc_grid_next(&product, rows));
    }
}

/* Setting every axis for each of half a million points would be slow, so only the axes that differ
 * from the point before are set. */
static void mark_illegal(const struct rc_grid *grid, const struct rc_claim *claim)
{
    struct rc_case c = rc_entry_case(&(struct rc_entry){.claim = claim});
    uint8_t rows[RC_MAX_AXES] = {0};
    uint8_t *mark = grid->marks;

    do {
        for (size_t i = grid->axes; i-- > 0;) {
            rc_case_set_row(&c, &claim->axes[i], rows[i]);
            if (rows[i] != 0)
                break;
        }
        if (!has_case(claim, &c))
            *mark = RC_POINT_ILLEGAL;
        mark++;
    } while (rc_grid_next(grid, rows));
}

/* The seed comes from the test's name, so that tests with the same axes pick different cases and
 * cover more between them. */
static void mark_covering(const struct rc_grid *grid, const struct rc_entry *entry)
{
    struct rc_axis_set axis_sets[RC_MAX_PRODUCTS];
    size_t count = 0;
    uint64_t seed = 0;

    for (; count < RC_MAX_PRODUCTS && entry->claim->covered[count]; count++)
        axis_sets[count] = axis_set_of(entry->claim, entry->claim->covered[count]);
    for (const char *letter = entry->test->name; *letter; letter++)
        seed = 31 * seed + (unsigned char)*letter;
    rc_cover(grid, axis_sets, count, seed);
}

/* The caller frees the marks. */
static struct rc_grid tiers_of(const struct rc_entry *entry)
{
    const struct rc_claim *claim = entry->claim;
    const bool thinned = claim->quick[0] || claim->quick_native[0];
    struct rc_grid grid = {.axes = rc_claim_axis_count(claim)};
    size_t size = 1;

    for (size_t i = 0; i < grid.axes; i++) {
        grid.rows[i] = claim->axes[i].count;
        size *= grid.rows[i];
    }
    grid.marks = rc_alloc(size, 1);
    memset(grid.marks, thinned || claim->full_only ? RC_TIER_FULL : RC_TIER_QUICK, size);
    if (!claim->numbered)
        mark_illegal(&grid, claim);
    mark_products(&grid, claim, claim->quick_native, RC_TIER_QUICK_NATIVE);
    mark_products(&grid, claim, claim->quick, RC_TIER_QUICK);
    /* A case that starts MPI itself needs a launch of its own, which is too expensive just to cover
     * one more pair of rows. */
    if (thinned && entry->test->runner != &rc_on_its_own)
        mark_covering(&grid, entry);
    return grid;
}

void rc_catalog_walk(enum rc_tier limit,
                     void (*visit)(const struct rc_entry *entry, enum rc_tier tier, void *context),
                     void *context)
{
    for (size_t t = 0; t < test_count; t++) {
        for (size_t k = 0; k < RC_MAX_CLAIMS && tests[t]->claims[k].run; k++) {
            struct rc_entry entry = {.test = tests[t], .claim = &tests[t]->claims[k]};
            const struct rc_grid grid = tiers_of(&entry);
            const uint8_t *tier = grid.marks;
            const uint64_t numbered = entry.claim->numbered;
            do {
                if (*tier <= limit && (!numbered || applies(&entry)))
                    visit(&entry, (enum rc_tier) * tier, context);
                if (limit == RC_TIER_FULL && *tier <= limit && has_copy_on_more_ranks(&entry)) {
                    entry.more_ranks = true;
                    visit(&entry, RC_TIER_FULL, context);
                    entry.more_ranks = false;
                }
                tier += !numbered;
            } while (numbered ? ++entry.number < numbered : rc_grid_next(&grid, entry.rows));
            free(grid.marks);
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
        const char *rest = after(value, axis->keyed ? '=' : '/', rc_axis_row_name(axis, *row));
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
    for (size_t i = 0; text && i < rc_claim_axis_count(entry->claim); i++)
        text = parse_row(text, &entry->claim->axes[i], &entry->rows[i]);
    entry->more_ranks = text && strcmp(text, RC_MORE_RANKS_SUFFIX) == 0;
    if (entry->more_ranks)
        return has_copy_on_more_ranks(entry) && applies(entry);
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
