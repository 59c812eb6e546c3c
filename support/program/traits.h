/* What the windows, epochs and steps of a program do. */
#ifndef FZ_TRAITS_H
#define FZ_TRAITS_H

#include "support/api/action.h"
#include "support/program/program.h"

enum fz_level { FZ_WINDOW, FZ_EPOCH, FZ_STEP, FZ_LEVELS };
extern const char *const fz_level_names[FZ_LEVELS];

struct fz_item {
    enum fz_level level;
    unsigned index;
};

unsigned fz_items_at(const struct fz_program *program, enum fz_level level);
struct fz_item fz_parent_of(const struct fz_program *program, struct fz_item item);
const struct fz_window *fz_window_of(const struct fz_program *program, struct fz_item item);

/* The kind of communicator that the ranks really get: any kind with one rank is "one_rank". */
unsigned fz_comm_of(const struct fz_program *program, const struct fz_window *window);
bool fz_is_to_self(const struct fz_program *program, struct fz_item step);

/* Adds the contexts that the item itself chooses, leaving out those that are at their simplest. */
void fz_describe_choices(struct rc_traits *traits, const struct fz_program *program,
                         struct fz_item item);

/* An action for each window, then each epoch, then each step, with the traits of what it is in. */
void fz_describe(const struct fz_program *program, struct rc_traits *traits);

/* Makes the id of a finding, "c_fuzz/found/step/call=get/...", and a condition that it meets. Both
 * name only the traits of the program's innermost items that differ from their defaults. */
void fz_name(const struct fz_program *program, struct rc_traits *id, struct rc_traits *trigger);

/* Adds to a condition what one word of such an id, like "over=8k" or "step", stands for. */
void fz_add_id_word(struct rc_traits *condition, const char *word);

#endif
