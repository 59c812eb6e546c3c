/* Words for what a window, epoch or step does, by which findings are named and avoided. */
#ifndef FZ_TRAITS_H
#define FZ_TRAITS_H

#include "support/fuzz/program.h"

enum fz_level { FZ_WINDOW, FZ_EPOCH, FZ_STEP, FZ_LEVELS };
extern const char *const fz_level_names[FZ_LEVELS];

struct fz_item {
    enum fz_level level;
    unsigned index;
};

enum { FZ_MAX_WORDS = 28 };

struct fz_words {
    size_t count;
    char items[FZ_MAX_WORDS][RC_MAX_ID];
};

unsigned fz_items_at(const struct fz_program *program, enum fz_level level);
const struct fz_window *fz_window_of(const struct fz_program *program, struct fz_item item);
/* Like "op=bxor", with those of its epoch and window. If `telling`, only those that differ from
 * the simplest. */
void fz_traits(const struct fz_program *program, struct fz_item item, bool telling,
               struct fz_words *traits);
/* The ids of the fixed cases that do much the same. */
void fz_relatives(const struct fz_program *program, struct fz_item item, struct fz_words *ids);
/* Prints "c_fuzz/found/step/call=get/...": the telling traits of each innermost item. */
void fz_print_name(const struct fz_program *program, FILE *file);

#endif
