/* A generated RMA program, as plain data. docs/fuzzing.md describes what it means.
 *
 * Every member is an index or a number whose simplest value is 0, so that one table of fields
 * serves printing, parsing and shrinking. Ranks are taken modulo the size of a communicator. */
#ifndef FZ_PROGRAM_H
#define FZ_PROGRAM_H

#include "support/call.h"
#include "support/epoch.h"
#include "support/layout.h"
#include "support/model.h"
#include "support/window.h"

#include <stdio.h>

enum {
    FZ_MAX_ITEMS = 32, /* of each kind */
    FZ_MAX_RANKS = 8,
    FZ_MAX_COUNT = 1 << 23,
    FZ_STEPS_A_REGION = 3,
    FZ_MAX_TEXT = 1 << 14,
};

struct fz_window {
    unsigned flavour;
    unsigned comm;
    unsigned unit;
    unsigned skewed; /* the base is aligned to 4 bytes only */
    unsigned hint;
};

/* Epochs follow one another. Of the asserts, only those that are true are given. */
struct fz_epoch {
    unsigned window;
    unsigned mode;
    unsigned asserts;
};

/* A layout whose elements are cells, each of one or more elements of the type. */
struct fz_form {
    unsigned layout;
    unsigned cell;
};

/* Window memory of one rank that no other region overlaps. */
struct fz_region {
    unsigned window;
    unsigned rank;
    unsigned type;
    unsigned count;
    struct fz_form form;
    unsigned first_value;
};

/* One call on the whole of a region. Steps are in the order of their epochs. */
struct fz_step {
    unsigned epoch;
    unsigned region;
    unsigned rank;
    unsigned call;
    unsigned op;
    struct fz_form origin;
    struct fz_form result;
    unsigned finish;
};

struct fz_program {
    unsigned ranks;
    unsigned window_count;
    unsigned epoch_count;
    unsigned region_count;
    unsigned step_count;
    struct fz_window windows[FZ_MAX_ITEMS];
    struct fz_epoch epochs[FZ_MAX_ITEMS];
    struct fz_region regions[FZ_MAX_ITEMS];
    struct fz_step steps[FZ_MAX_ITEMS];
};

struct fz_choice {
    const char *name;
    const char *text;
};

enum { FZ_SAME, FZ_REVERSED, FZ_SIBLINGS, FZ_ONE_RANK, FZ_COMM_COUNT };
extern const struct fz_choice fz_comms[FZ_COMM_COUNT];

enum { FZ_NO_HINT, FZ_NO_LOCKS, FZ_NO_ORDERING, FZ_SAME_OP, FZ_HINT_COUNT = 6 };
extern const struct fz_choice fz_hints[FZ_HINT_COUNT];

/* What follows a call at once. Its buffers are then checked and reused. */
enum {
    FZ_AT_END,
    FZ_WAIT,
    FZ_FLUSH,
    FZ_FLUSH_ALL,
    FZ_FLUSH_LOCAL,
    FZ_FLUSH_LOCAL_ALL,
    FZ_FINISH_COUNT
};
extern const struct fz_choice fz_finishes[FZ_FINISH_COUNT];

enum {
    FZ_NOCHECK = 1,
    FZ_NOSTORE = 2,
    FZ_NOPUT = 4,
    FZ_NOPRECEDE = 8,
    FZ_NOSUCCEED = 16,
    FZ_ALL_ASSERTS = 31
};

/* Those that divide 4 come first. */
enum { FZ_SMALL_UNITS = 3, FZ_UNIT_COUNT = 6 };
extern const struct fz_unit {
    const char *name;
    int bytes;
} fz_units[FZ_UNIT_COUNT];

enum { FZ_CELL_COUNT = 4 };
extern const struct fz_cell {
    const char *name;
    unsigned elements;
    unsigned stride;
} fz_cells[FZ_CELL_COUNT];

/* generate.c. The same number gives the same program everywhere. */
struct fz_program fz_generate(uint64_t number);

/* legality.c. Returns the rule that the program breaks, or NULL. It shares no code with the
 * generator. */
const char *fz_broken_rule(const struct fz_program *program);

/* text.c. One line. The parser returns what is wrong, or NULL. */
void fz_print(const struct fz_program *program, char text[FZ_MAX_TEXT]);
const char *fz_parse(const char *text, struct fz_program *program);

/* execute.c. Collective over `world`. */
void fz_execute(const struct fz_program *program, MPI_Comm world);

/* source.c. A C program that needs only mpi.h, for exactly `ranks` ranks. It leaves out
 * the checks that have nothing to do with the one that failed. */
void fz_write_source(const struct fz_program *program, const char *check, FILE *file);

typedef void fz_visitor(const struct fz_program *program);

/* reduce.c. Visits legal programs that are simpler, simplest first. It keeps two ranks, so that
 * what is left of a program shows whether it needs a peer. */
void fz_reduce(const struct fz_program *program, fz_visitor *visit);

/* from_case.c. Visits programs that each do a part of what a fixed case does; none, unless the case
 * is made of single transfers. */
void fz_from_case(const char *id, fz_visitor *visit);

/* edit.c. Each takes along what depends on the item. */
void fz_remove_step(struct fz_program *program, unsigned step);
void fz_remove_epoch(struct fz_program *program, unsigned epoch);
void fz_remove_window(struct fz_program *program, unsigned window);

/* program.c: what follows from the data. */
bool fz_is_passive(const struct fz_epoch *epoch);
const struct rc_op *fz_op_of(const struct fz_step *step);
unsigned fz_true_asserts(const struct fz_program *program, unsigned epoch);
int fz_mpi_asserts(unsigned asserts);
/* The first or last epoch of a window, or NULL. */
const struct fz_epoch *fz_outer_epoch(const struct fz_program *program, unsigned window, bool last);

unsigned fz_granule(struct fz_form form);
/* In elements from the address that MPI is given. */
ptrdiff_t fz_place(struct fz_form form, unsigned count, unsigned index);

/* The bytes that a buffer spans, with a margin on both sides. */
struct fz_span {
    size_t anchor; /* where in them the address that MPI is given lies */
    size_t bytes;
    size_t data_start; /* between the margins */
    size_t data_end;
};

struct fz_span fz_span_of(const struct fz_region *region, struct fz_form form);

/* Fills in where each of its regions is anchored, and returns the window's size. */
size_t fz_lay_out(const struct fz_program *program, unsigned window, size_t anchors[FZ_MAX_ITEMS]);

enum { FZ_SKEW = 4, FZ_TARGET_GAP = 0xc3, FZ_ORIGIN_GAP = 0xa1, FZ_RESULT_GAP = 0xb2 };

#endif
