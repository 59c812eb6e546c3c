/* The domain check that most tests use: every rank makes one kind of call to its targets, and
 * then the whole state is compared with the reference model. That is the target, the fetched
 * values, the origin, the gaps in each, and the bytes around them. */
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

struct rc_transfer {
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
    size_t singles; /* leading elements that get a call each, and boundary values; plain only */
    size_t offset;  /* where in the window the transfer's memory starts */
    size_t skew;    /* bytes by which the origin and result buffers miss alignment */
    bool tight;     /* no margin inside the window: the data touches both of its ends */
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

/* Bodies for claims: the case's transfer as it is, and with boundary values, sent both one element
 * at a time and in one long call. */
void rc_check_transfer(const struct rc_case *c);
void rc_check_values(const struct rc_case *c);
struct rc_transfer rc_values_transfer_of(const struct rc_case *c);
/* More than a 512-bit vector of one-byte elements, with a remainder. */
enum { RC_LONG_CALL = 67 };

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
