/* The check of one call, which most tests use. Every rank makes one kind of call to its targets,
 * and then everything is compared with the reference model: the target, the fetched values, the
 * origin, the gaps in each, and the bytes around them. For several kinds of call, see sequence.h.
 */
#ifndef RC_TRANSFER_H
#define RC_TRANSFER_H

#include "support/api/call.h"
#include "support/api/epoch.h"
#include "support/model/layout.h"
#include "support/model/model.h"

/* Offsets in the window are multiples of this, so any divisor can be the displacement unit. */
enum { RC_SLOT_GRANULE = 96 };

/* A way to complete operations before their epoch ends. Straight after it, the fetched values are
 * checked and the origin buffers overwritten. */
struct rc_completion {
    const char *name;
    void (*complete)(const struct rc_epoch *epoch, int count, MPI_Request *requests);
    bool remote; /* the targets then check their memory too, while the epoch is still open */
};

/* Values that a test chooses, as the bits of a number of up to 8 bytes. A complex number has them
 * in both parts. */
struct rc_bits {
    uint64_t old; /* at the target before the call */
    uint64_t operand;
    uint64_t compare;
    uint64_t stored; /* at the target after it */
};

#define RC_INTS(count) ((size_t)(count) * sizeof(int32_t))

struct rc_transfer {
    const struct rc_case *c; /* only passed to `index` */
    const struct rc_call *call;
    const struct rc_op *op;
    const struct rc_type *type;
    const struct rc_sync *sync;
    const struct rc_target *target;
    const struct rc_layout *origin_layout; /* NULL means plain */
    const struct rc_layout *target_layout;
    const struct rc_layout *result_layout;
    const struct rc_completion *completion;
    uint64_t seed;
    size_t count;
    /* This many leading elements get a call each, and the transfer uses boundary values. It needs
     * the plain layout. */
    size_t singles;
    size_t offset; /* where in the window the transfer's memory starts */
    size_t skew;   /* bytes by which the origin and result buffers miss alignment */
    bool tight;    /* no margin inside the window: the data touches both of its ends */

    /* In place of generated values. Each row fills the `repeats` elements of one call. They are
     * compared bit for bit, except that a sum or product that is a NaN may be any NaN. */
    const struct rc_bits *values;
    size_t repeats;

    /* For integers that the test describes with datatypes of its own: the buffers and the target
     * hold `span` elements each, and the call moves element index(c, side, i) as its number i. */
    size_t span;
    size_t (*index)(const struct rc_case *c, enum rc_side_index side, size_t i); /* NULL means i */

    /* The test's own buffers, for rc_transfer_begin. Those that are NULL are allocated. */
    void *origin;
    void *result;
    void *compare;
};

/* Gives the axes that a claim does not have their usual rows. */
void rc_case_fill_defaults(struct rc_case *c);

/* The transfer that a case describes. An operator that does not take the type gives way to one
 * that does. */
struct rc_transfer rc_transfer_of(const struct rc_case *c);

/* The window memory that it needs on each of `ranks` ranks, its offset included. */
size_t rc_transfer_bytes(const struct rc_transfer *transfer, int ranks);

/* Collective over the window. */
void rc_transfer_check(const struct rc_transfer *transfer, const struct rc_window *window);
/* Likewise, on a borrowed window. */
void rc_transfer_check_case(const struct rc_transfer *transfer, const struct rc_case *c);

/* Likewise, on a window made for it. The spec's `bytes` are in addition to what it needs. */
void rc_transfer_check_new(const struct rc_transfer *transfer, struct rc_window_spec spec);

/* A transfer in steps, for a test that opens the epoch itself, changes the arguments of the call,
 * or does something else while it is under way. It has one target, and ignores `completion`. */
struct rc_transfer_run {
    struct rc_transfer transfer;
    struct rc_epoch epoch;

    /* The rest is private. */
    struct rc_slots *slots;
    struct rc_data *incoming; /* what each origin sends to this rank */
    unsigned char *copy;      /* of this rank's slots */
    struct rc_access *access;
};

/* The case's transfer as exactly one MPI call, with no margin in the window. */
struct rc_transfer rc_one_call_of(const struct rc_case *c);

/* Before the epoch: fills the buffers and this rank's window, which the second form borrows. */
struct rc_transfer_run *rc_transfer_begin(const struct rc_transfer *transfer,
                                          const struct rc_window *window);
struct rc_transfer_run *rc_transfer_begin_case(const struct rc_transfer *transfer,
                                               const struct rc_case *c);
/* The arguments of its call with this number, which is 0 if there is only one. */
struct rc_operation rc_transfer_operation(const struct rc_transfer_run *run, size_t number);
/* Makes the first call, and waits for its request if it has one. */
void rc_transfer_call(const struct rc_transfer_run *run);
/* Once the call is locally complete: checks the origin and result buffers. */
void rc_transfer_check_local(const struct rc_transfer_run *run);
/* After the epoch: checks the buffers and this rank's window, and frees `run`. */
void rc_transfer_end(struct rc_transfer_run *run);
/* Collective. Makes the call with these arguments in an epoch of its own, and ends `run`. */
void rc_transfer_end_with(struct rc_transfer_run *run, const struct rc_operation *operation);

/* Bodies for claims: the case's transfer as it is, and with boundary values, sent both one element
 * at a time and in one long call. */
void rc_check_transfer(const struct rc_case *c);
void rc_check_values(const struct rc_case *c);
struct rc_transfer rc_values_transfer_of(const struct rc_case *c);
/* More than a 512-bit vector of one-byte elements, with a remainder. */
enum { RC_LONG_CALL = 67 };

/* Collective, in a passive mode. Makes the case's call once for each row of `values`, on as many
 * equal elements as the case's amount says. Equal elements reach any short cut that a library has
 * for a buffer of zeros, or of the operator's identity. */
void rc_check_chosen_values(const struct rc_case *c, const struct rc_bits *values, size_t count);
/* Amounts for that: one element, and more than libraries apply one at a time. */
extern const struct rc_amount rc_runs[2];
#define RC_RUNS RC_AXIS("run", amount, rc_runs)

/* Puts the layout on the origin, the target, the result or all three, as the case's `placement`
 * says. The layout is the case's target_layout. */
struct rc_placement {
    const char *name;
    bool origin;
    bool target;
    bool result;
};
extern const struct rc_placement rc_placements[4];
#define RC_PLACEMENTS RC_AXIS("side", placement, rc_placements)
#define RC_PLACED_LAYOUTS RC_DERIVED_LAYOUTS("layout", target_layout)

struct rc_transfer rc_placed_transfer_of(const struct rc_case *c);
void rc_check_placed_transfer(const struct rc_case *c);
bool rc_placement_is_legal(const struct rc_case *c);

/* For a test of where or when a window is used: a put, a get and a fetching accumulate, each in an
 * epoch of the case's mode. The window has the bytes that the case's transfer needs. */
void rc_check_each_effect(const struct rc_case *c, const struct rc_window *window);
/* The same on a window of the case's flavour that is made for it. */
void rc_check_each_effect_on(const struct rc_case *c, MPI_Comm comm);
#define RC_EACH_EFFECT(words) words " call=put + " words " call=get + " words " call=get_accumulate"

#endif
