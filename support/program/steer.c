/* Takes out of a program what the "steer" and "avoid" lines of the input name. */
#include "support/program/input.h"

#include "common/traits.h"
#include "support/program/traits.h"

#include <string.h>

/* Returns whether an item met the condition. `traits` is kept in step with the program. */
static bool remove_one(struct fz_program *program, struct rc_traits *traits, const char *condition)
{
    static void (*const removers[FZ_LEVELS])(struct fz_program *, unsigned) = {
        fz_remove_window, fz_remove_epoch, fz_remove_step};
    const int found = program->window_count ? rc_condition_find(condition, traits->text) : -1;
    struct fz_item item = {FZ_WINDOW, (unsigned)found};

    if (found < 0)
        return false;
    for (; item.level < FZ_STEP && item.index >= fz_items_at(program, item.level); item.level++)
        item.index -= fz_items_at(program, item.level);
    removers[item.level](program, item.index);
    fz_remove_conflicts(program);
    fz_describe(program, traits);
    return true;
}

/* "avoid FLAVOURS PATTERN... [except ...]" has patterns for the ids of findings. Returns the
 * condition that one of them stands for, or NULL if it is for other ids. */
static const char *condition_of(const char *flavours, const char *pattern)
{
    static const char prefix[] = "c_fuzz/found/";
    static struct rc_traits condition;
    char word[4 * RC_MAX_ID];

    if (strncmp(pattern, prefix, strlen(prefix)) != 0)
        return NULL;
    rc_traits_clear(&condition);
    for (pattern += strlen(prefix); *(pattern += strspn(pattern, "/*")) && *pattern != ' ';
         pattern += strcspn(pattern, "/ ")) {
        snprintf(word, sizeof word, "%.*s", (int)strcspn(pattern, "/ "), pattern);
        fz_add_id_word(&condition, word);
    }
    rc_state(&condition, "flavour={%.*s}", (int)strcspn(flavours, " "), flavours);
    return condition.text;
}

static bool apply_avoid_line(struct fz_program *program, struct rc_traits *traits, const char *line)
{
    const char *exceptions = strstr(line, " except ");
    bool changed = false;

    for (const char *blank = line; (blank = strchr(blank, ' ')) && blank != exceptions; blank++) {
        const char *condition = condition_of(line, blank + 1);
        while (condition && remove_one(program, traits, condition))
            changed = true;
    }
    return changed;
}

bool fz_steer(const struct fz_input *input, struct fz_program *program)
{
    static struct rc_traits traits;
    bool changed = false;

    fz_describe(program, &traits);
    for (const char *line = NULL; (line = fz_input_next(input, "steer", line));)
        while (remove_one(program, &traits, line))
            changed = true;
    for (const char *line = NULL; (line = fz_input_next(input, "avoid", line));)
        changed = apply_avoid_line(program, &traits, line) || changed;
    return changed;
}
