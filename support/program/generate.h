/* The random choices that both generators make. */
#ifndef FZ_GENERATE_H
#define FZ_GENERATE_H

#include "support/program/program.h"

/* A number must stand for the same program in every release. So the generators use only this many
 * rows of the tables of types and layouts, even when rows are added. */
enum { FZ_DRAWN_TYPES = 56, FZ_DRAWN_LAYOUTS = 20 };

struct fz_generator {
    struct fz_program program;
    uint64_t seed;
    uint64_t draws;
    bool ordinary_only;
};

unsigned fz_below(struct fz_generator *g, unsigned limit);
bool fz_one_in(struct fz_generator *g, unsigned odds);

void fz_add_window(struct fz_generator *g);
unsigned fz_draw_count(struct fz_generator *g, unsigned type);
struct fz_form fz_draw_form(struct fz_generator *g, unsigned count, bool is_target);

#endif
