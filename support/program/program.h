/* A generated or recorded RMA program, as plain data. docs/fuzzing.md describes what it means.
 *
 * Every member is an index or a number whose simplest value is 0, so that one table of fields
 * serves printing, parsing and shrinking. Ranks are taken modulo the size of a communicator. */
#ifndef FZ_PROGRAM_H
#define FZ_PROGRAM_H

#include "support/api/call.h"
#include "support/api/epoch.h"
#include "support/api/window.h"
#include "support/model/layout.h"
#include "support/model/model.h"
#include "support/program/datatype.h"

#include <stdio.h>

enum {
    FZ_MAX_ITEMS = 32, /* of each kind */
    FZ_MAX_RANKS = 8,
    FZ_MAX_COUNT = 1 << 23,
    FZ_STEPS_A_REGION = 3,
    FZ_MAX_ATTACHMENTS = 4096,
    FZ_MAX_TEXT = 1 << 17, /* what Linux allows for one argument of a command */
};

struct fz_window {
    unsigned flavour;
    unsigned comm;
    unsigned unit;
    unsigned skewed; /* the base is aligned to 4 bytes only */
    unsigned hint;
    unsigned memory;
    unsigned brief; /* made just before its first epoch, and freed just after its last */

    /* Only recorded programs have these. */
    unsigned unit_bytes;  /* in place of `unit` */
    unsigned info;        /* a text, "key=value;key=value", in place of `hint` */
    unsigned attachments; /* further regions of a dynamic window, which no step accesses */
    unsigned unchecked;   /* the owners' last lock has MPI_MODE_NOCHECK, as the program's have */
};

/* Epochs that are open at the same time form a phase, and phases follow one another. An assert in
 * `asserts` is passed to MPI only if it is true of the program. */
struct fz_epoch {
    unsigned window;
    unsigned mode;
    unsigned asserts;
    unsigned overlap;
    unsigned group;
    unsigned polls;      /* MPI_Win_test in place of MPI_Win_wait */
    unsigned locks_all;  /* a lock on each rank: shared by all, or exclusive by the one origin */
    unsigned chained;    /* it is opened by the fence that closed the epoch before */
    unsigned inspected;  /* afterwards, targets check the regions that have had their last step */
    unsigned reattaches; /* the memory is detached and attached again before it */
};

/* The derived datatype of one side of a call: a layout, applied to cells that each hold one or more
 * elements of the basic type. A recorded side has its own datatype, which may have room for more
 * elements than the call moves; `layout` then only names the suite's that is most like it. */
struct fz_form {
    unsigned layout;
    unsigned cell;
    unsigned datatype; /* a text */
};

/* Window memory of one rank that no other region overlaps. */
struct fz_region {
    unsigned window;
    unsigned rank;
    unsigned type;
    unsigned count;
    struct fz_form form;
    unsigned first_value;
    unsigned place;
    unsigned rich; /* use large values even if several steps combine them */
};

/* One call on a region. Steps are in the order of their phases. */
struct fz_step {
    unsigned epoch;
    unsigned region;
    unsigned rank;
    unsigned call;
    unsigned op;
    struct fz_form origin;
    struct fz_form result;
    unsigned finish;
    unsigned part;
    unsigned memory;  /* of its buffers */
    unsigned frees;   /* its datatypes, as soon as the call returns */
    unsigned traffic; /* messages or collectives that follow on the window's communicator */
    unsigned length;  /* with FZ_EACH: the elements of each call, if they are more than one */
    unsigned idle;    /* the step only makes its origin lock the target, and has no call */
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

/* How a call is completed straight after it is made. Its buffers are then checked and reused. */
enum {
    FZ_AT_END,
    FZ_WAIT,
    FZ_FLUSH,
    FZ_FLUSH_ALL,
    FZ_FLUSH_LOCAL,
    FZ_FLUSH_LOCAL_ALL,
    FZ_TEST,
    FZ_LATER,     /* not at once, but by the next flush that covers it */
    FZ_WAIT_LATE, /* not at once; its request is waited for after the epoch */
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

/* Displacement units. The first FZ_SMALL_UNITS of them divide 4. */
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

/* Whether an epoch opens while the one before it is still open. If so, it closes before all earlier
 * epochs of the phase (FZ_INSIDE) or after them (FZ_ACROSS). */
enum { FZ_ALONE, FZ_INSIDE, FZ_ACROSS, FZ_OVERLAP_COUNT };
extern const struct fz_choice fz_overlaps[FZ_OVERLAP_COUNT];

/* Post and start name every rank, or only the partners in the epoch's steps. With FZ_INVOLVED, a
 * rank does not make the call whose group would be empty. */
enum { FZ_EVERYONE, FZ_PARTNERS, FZ_INVOLVED, FZ_GROUP_COUNT };
extern const struct fz_choice fz_groups[FZ_GROUP_COUNT];

/* Where a region lies relative to the one before it in its window: after a margin (FZ_APART),
 * straight after it (FZ_NEXT), a multiple of 64 KiB further on (FZ_FAR), or at the same
 * displacement on another rank (FZ_LEVEL). */
enum { FZ_APART, FZ_NEXT, FZ_FAR, FZ_LEVEL, FZ_PLACE_COUNT };
extern const struct fz_choice fz_places[FZ_PLACE_COUNT];

/* One call for the region, one for its last element, or one for each element. */
enum { FZ_WHOLE, FZ_LAST, FZ_EACH, FZ_PART_COUNT };
extern const struct fz_choice fz_parts[FZ_PART_COUNT];

/* The usual memory is from MPI_Alloc_mem for a window, and from the heap for a buffer. The stack
 * and static memory have room for FZ_SLOT_BYTES each, and anything larger gets the usual. */
enum { FZ_USUAL, FZ_HEAP, FZ_ALLOC_MEM, FZ_STACK, FZ_STATIC, FZ_MAPPED, FZ_MEMORY_COUNT };
enum { FZ_SLOT_BYTES = 4096 };
extern const struct fz_choice fz_memories[FZ_MEMORY_COUNT];

enum { FZ_QUIET, FZ_BARRIER, FZ_TRAFFIC_COUNT = 8 };
extern const struct fz_traffic {
    const char *name;
    int ints;
    bool reduces; /* or else each rank sends to the next, which receives with wildcards */
    bool pending; /* nonblocking, and completed only after the phase */
} fz_traffics[FZ_TRAFFIC_COUNT];

/* The same number gives the same program everywhere, and in every release. generate.c makes the
 * programs of c_fuzz/N, whose epochs follow one another. contexts.c uses every member of the
 * structures above. With `ordinary_only` it keeps to common types and sizes, so that its programs
 * are fast and meet few known bugs. */
struct fz_program fz_generate(uint64_t number);
struct fz_program fz_generate_context(uint64_t number, bool ordinary_only);

/* legality.c. Each returns the rule that is broken, or NULL. An epoch or step is checked only
 * against those before it. */
const char *fz_broken_rule(const struct fz_program *program);
const char *fz_epoch_rule(const struct fz_program *program, const struct fz_epoch *epoch);
const char *fz_step_rule(const struct fz_program *program, const struct fz_step *step);

/* text.c. One line. The parser returns what is wrong, or NULL. */
void fz_print(const struct fz_program *program, char text[FZ_MAX_TEXT]);
const char *fz_parse(const char *text, struct fz_program *program);
/* Adds the text's items to the program, and does not check that it is legal. */
const char *fz_parse_more(const char *text, struct fz_program *program);

/* execute.c. Collective over `world`. */
void fz_execute(const struct fz_program *program, MPI_Comm world);

/* source.c. A C program that needs only mpi.h, for exactly `ranks` ranks. It leaves out
 * the checks that have nothing to do with the one that failed; "all" and "none" are checks too.
 * For "growth", it repeats the phases and watches the heap. */
void fz_write_source(const struct fz_program *program, const char *check, FILE *file);

typedef void fz_visitor(const struct fz_program *program);

/* reduce.c. Visits legal programs that are simpler, simplest first. It keeps two ranks, so that
 * what is left of a program shows whether it needs a peer. If `keep_calls`, no call, operator, type
 * or flavour is changed, and other options are only dropped: another one may have a bug of its own.
 */
void fz_reduce(const struct fz_program *program, bool keep_calls, fz_visitor *visit);

/* edit.c. Removing an item also removes whatever depends on it. That may include a flush or barrier
 * that kept two other steps from conflicting, so call fz_remove_conflicts afterwards. */
void fz_remove_conflicts(struct fz_program *program);
void fz_remove_step(struct fz_program *program, unsigned step);
void fz_remove_epoch(struct fz_program *program, unsigned epoch);
void fz_remove_window(struct fz_program *program, unsigned window);

/* order.c: the order of epochs and steps, and the synchronisation that follows from it. */
bool fz_is_passive(const struct fz_epoch *epoch);
/* The first epoch of the epoch's phase, and the one past its last. */
unsigned fz_phase_of(const struct fz_program *program, unsigned epoch);
unsigned fz_phase_end(const struct fz_program *program, unsigned epoch);
/* The epoch of the same window before (-1) or after (1) it, or NULL. */
const struct fz_epoch *fz_beside(const struct fz_program *program, unsigned epoch, int direction);
/* The mode in which owners fill a window before its first epoch, or check it after its last. */
const struct rc_sync *fz_owner_sync(const struct fz_program *program, unsigned window, bool last);
bool fz_is_chained(const struct fz_program *program, unsigned epoch);
bool fz_reattaches(const struct fz_program *program, unsigned epoch);
unsigned fz_true_asserts(const struct fz_program *program, unsigned epoch);
int fz_mpi_asserts(unsigned asserts);
/* The origin of an epoch's first step, or 0. */
unsigned fz_first_origin(const struct fz_program *program, unsigned epoch);
/* A bit for each rank that `rank` of `size` accesses in the epoch, or else is accessed by. */
unsigned fz_partners(const struct fz_program *program, unsigned epoch, unsigned rank, unsigned size,
                     bool as_origin);
/* The step whose wait or flush completes this one locally, or NULL if the end of the epoch does. */
const struct fz_step *fz_finisher(const struct fz_program *program, const struct fz_step *step);
/* For two steps of an epoch: whether the first is complete at its target before the second
 * starts. */
bool fz_is_over_before(const struct fz_program *program, const struct fz_step *first,
                       const struct fz_step *second);
/* The last step on a region. */
const struct fz_step *fz_last_step(const struct fz_program *program, unsigned region);

/* program.c: which memory a step touches, and where regions lie. */
const struct rc_op *fz_op_of(const struct fz_step *step);
/* The step's region, cut down to the elements that it touches, and the index of the first. */
struct fz_region fz_view_of(const struct fz_program *program, const struct fz_step *step);
unsigned fz_first_element(const struct fz_program *program, const struct fz_step *step);
/* The elements in each of its calls. */
unsigned fz_call_length(const struct fz_program *program, const struct fz_step *step);
unsigned fz_call_count(const struct fz_program *program, const struct fz_step *step);
bool fz_frees_at_once(const struct fz_step *step, struct fz_form form);
/* A program may ask for a place or a kind of memory that is not possible for it. These return what
 * is used instead. */
unsigned fz_true_place(const struct fz_program *program, unsigned region);
unsigned fz_true_memory(unsigned memory, size_t bytes);

int fz_unit_of(const struct fz_window *window);
/* "key=value;key=value", or NULL. */
const char *fz_hints_of(const struct fz_window *window);

unsigned fz_granule(struct fz_form form);
/* The elements that a side has room for, in a call that moves `count`. */
unsigned fz_capacity(struct fz_form form, unsigned count);
/* The offset of element `index`, counted in elements from the address that MPI is given. */
ptrdiff_t fz_place(struct fz_form form, unsigned count, unsigned index);

/* The bytes that a buffer spans, with a margin on both sides. */
struct fz_span {
    size_t anchor; /* where in them the address that MPI is given lies */
    size_t bytes;
    size_t data_start; /* between the margins */
    size_t data_end;
};

struct fz_span fz_span_of(const struct fz_region *region, struct fz_form form);

/* Sets the byte offset of each of the window's regions, and returns the window's size. */
size_t fz_lay_out(const struct fz_program *program, unsigned window, size_t anchors[FZ_MAX_ITEMS]);

/* Each attachment is on a page of its own, with a free one between. */
enum { FZ_ATTACHMENT_BYTES = 8, FZ_ATTACHMENT_STRIDE = 8192 };

enum { FZ_SKEW = 4, FZ_TARGET_GAP = 0xc3, FZ_ORIGIN_GAP = 0xa1, FZ_RESULT_GAP = 0xb2 };

#endif
