/* Shared by the parts of the writer of C programs. */
#ifndef FZ_SOURCE_H
#define FZ_SOURCE_H

#include "support/program/outcomes.h"
#include "support/program/script.h"
#include "support/runtime/record.h"

struct fz_phrase {
    char text[2048];
};

struct fz_writer {
    const struct fz_program *program;
    const struct fz_outcomes *outcomes;
    FILE *file;
    bool checks_targets;
    bool checks_results;
    bool checks_gaps;
    bool checks_origins;
    bool checks_messages;
    bool checks_growth;
    int depth;
    struct fz_phrase guard;      /* the condition under which the next lines run, or "" */
    struct fz_phrase open_guard; /* that of the last line */
};

/* source_prelude.c */
struct fz_phrase fz_phrase(const char *format, ...) RC_PRINTF(1);
/* Writes one indented line. A brace at its end or start opens or closes a level. */
void fz_line(struct fz_writer *writer, const char *format, ...) RC_PRINTF(2);
/* Everything before main: element types, values, checks and datatype constructors. */
void fz_write_prelude(struct fz_writer *writer);

/* source_steps.c. Expressions for a rank of the program in a window, and for being that rank. */
bool fz_has_own_comm(const struct fz_window *window);
struct fz_phrase fz_own_rank(const struct fz_writer *w, unsigned window);
struct fz_phrase fz_rank_in(const struct fz_writer *w, unsigned window, unsigned rank);
struct fz_phrase fz_being_rank(const struct fz_writer *w, unsigned window, unsigned rank);
size_t fz_anchor_of(const struct fz_writer *w, unsigned region);

/* These write the declaration of the memory NAME_room, and the code that frees it. */
void fz_write_room(struct fz_writer *w, const char *name, unsigned memory, size_t bytes);
void fz_write_room_end(struct fz_writer *w, const char *name, unsigned memory, size_t bytes);

/* A variable that points to the elements of a region from `first` on. */
struct fz_array {
    struct fz_phrase name;
    unsigned region;
    struct fz_form form;
    unsigned first;
};

/* source_datatypes.c, for a form with a derived datatype of its own: the functions that make it and
 * place its elements, an expression for the place of element i, and the making of NAME_type. */
void fz_write_datatype(struct fz_writer *w, struct fz_form form);
struct fz_phrase fz_datatype_place(struct fz_form form);
void fz_write_datatype_use(struct fz_writer *w, const struct fz_array *array);

/* source_steps.c. */
void fz_write_fill(struct fz_writer *w, const struct fz_array *array, const char *table);
void fz_write_check(struct fz_writer *w, const struct fz_array *array, const char *table,
                    unsigned orders);

void fz_write_preparation(struct fz_writer *w, unsigned step);
void fz_write_call(struct fz_writer *w, unsigned step);
void fz_write_finish(struct fz_writer *w, unsigned step);
void fz_write_wait(struct fz_writer *w, unsigned step);
void fz_write_buffer_checks(struct fz_writer *w, unsigned step);
void fz_write_release(struct fz_writer *w, unsigned step);

#endif
