/* A line "avoid FLAVOURS PATTERN... [except PATTERN...]" comes from one entry of an expected file,
 * or from one finding. */
#include "common/pattern.h"
#include "support/fuzz/input.h"
#include "support/fuzz/traits.h"

#include <string.h>

enum { MAX_PATTERN = 2048 };

static const char finding_prefix[] = "c_fuzz/found/";

/* Copies the piece at the start of `*text`, and moves past it. Returns false if there is none. */
static bool take(const char **text, const char *separator, char piece[MAX_PATTERN])
{
    const size_t length = strcspn(*text, separator);
    const size_t kept = length < MAX_PATTERN ? length : MAX_PATTERN - 1;

    *(char *)mempcpy(piece, *text, kept) = '\0';
    *text += length + ((*text)[length] != '\0');
    return length > 0;
}

static bool any_word_matches(const char *pattern, const struct fz_words *words)
{
    for (size_t i = 0; i < words->count; i++)
        if (rc_pattern_matches(pattern, words->items[i]))
            return true;
    return false;
}

/* What is known of each item; described once, since every rule asks. */
static struct description {
    struct fz_words traits;
    struct fz_words relatives;
    bool avoided;
} descriptions[FZ_LEVELS][FZ_MAX_ITEMS];

static bool has_flavour(const char *flavours, const struct fz_program *p, struct fz_item item)
{
    return strstr(flavours, rc_flavours[fz_window_of(p, item)->flavour].name) != NULL;
}

/* `rule` is like "step/call=get/type={int8,int16}". Leaves it at the next such part. */
static bool fits_part(const char **rule, const struct description *description)
{
    char segment[MAX_PATTERN];
    bool fits = true;

    take(rule, "/", segment);
    while (memchr(*rule, '=', strcspn(*rule, "/")) && take(rule, "/", segment))
        fits = fits && any_word_matches(segment, &description->traits);
    return fits;
}

/* Each part needs an item of its own. Those that fit the last are avoided. */
static void avoid_finding(const struct fz_program *p, const char *flavours, const char *rule)
{
    uint32_t taken[FZ_LEVELS] = {0};

    while (*rule) {
        struct fz_item item = {*rule == 'w' ? FZ_WINDOW : *rule == 'e' ? FZ_EPOCH : FZ_STEP, 0};
        const char *rest = NULL;

        for (; item.index < fz_items_at(p, item.level) && (!rest || !*rest); item.index++) {
            struct description *description = &descriptions[item.level][item.index];
            const char *after = rule;

            if (taken[item.level] >> item.index & 1 || !fits_part(&after, description) ||
                !has_flavour(flavours, p, item))
                continue;
            rest = after;
            taken[item.level] |= UINT32_C(1) << item.index;
            description->avoided = description->avoided || !*rest;
        }
        rule = rest ? rest : "";
    }
}

static bool is_excepted(const char *exceptions, const char *id)
{
    char pattern[MAX_PATTERN];

    while (take(&exceptions, " ", pattern))
        if (rc_pattern_matches(pattern, id))
            return true;
    return false;
}

static void avoid_relatives(const struct fz_program *p, const char *flavours, const char *pattern,
                            const char *exceptions)
{
    for (struct fz_item item = {FZ_WINDOW, 0}; item.level < FZ_LEVELS; item.level++) {
        for (item.index = 0; item.index < fz_items_at(p, item.level); item.index++) {
            struct description *description = &descriptions[item.level][item.index];

            for (size_t i = 0; i < description->relatives.count && !description->avoided; i++) {
                const char *id = description->relatives.items[i];

                description->avoided = rc_pattern_matches(pattern, id) &&
                                       has_flavour(flavours, p, item) &&
                                       !is_excepted(exceptions, id);
            }
        }
    }
}

static void apply_line(const struct fz_program *p, const char *line)
{
    const char *exceptions = strstr(line, " except ");
    char flavours[MAX_PATTERN];
    char pattern[MAX_PATTERN];

    take(&line, " ", flavours);
    while ((!exceptions || line < exceptions) && take(&line, " ", pattern)) {
        if (strncmp(pattern, finding_prefix, strlen(finding_prefix)) == 0)
            avoid_finding(p, flavours, pattern + strlen(finding_prefix));
        else
            avoid_relatives(p, flavours, pattern,
                            exceptions ? exceptions + strlen(" except ") : "");
    }
}

bool fz_steer(const struct fz_input *input, struct fz_program *program)
{
    static void (*const removers[FZ_LEVELS])(struct fz_program *, unsigned) = {
        fz_remove_window, fz_remove_epoch, fz_remove_step};
    bool changed = false;

    if (!fz_input_next(input, "avoid", NULL))
        return false;
    for (struct fz_item item = {FZ_WINDOW, 0}; item.level < FZ_LEVELS; item.level++) {
        for (item.index = 0; item.index < fz_items_at(program, item.level); item.index++) {
            struct description *description = &descriptions[item.level][item.index];

            fz_traits(program, item, false, &description->traits);
            fz_relatives(program, item, &description->relatives);
            description->avoided = false;
        }
    }
    for (const char *line = NULL; (line = fz_input_next(input, "avoid", line));)
        apply_line(program, line);
    for (size_t level = FZ_LEVELS; level-- > 0;) {
        for (unsigned i = fz_items_at(program, (enum fz_level)level); i-- > 0;) {
            if (descriptions[level][i].avoided)
                removers[level](program, i);
            changed = changed || descriptions[level][i].avoided;
        }
    }
    return changed;
}
