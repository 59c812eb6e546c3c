/* The check of a sequence of calls. An origin makes any calls, one after another, and applies each
 * in plain C to shadow memory: its own copy of what its targets should hold. The shadow says what
 * each call must fetch, and is compared with the windows at the end. For one call, see transfer.h.
 */
#ifndef RC_SEQUENCE_H
#define RC_SEQUENCE_H

#include "support/api/call.h"
#include "support/api/description.h"
#include "support/api/epoch.h"
#include "support/model/model.h"

/* Where a call's local buffers lie, relative to those of the call before it. */
enum rc_source { RC_ADJACENT, RC_APART, RC_SAME_ORIGIN };

struct rc_step {
    const struct rc_call *call;
    int target; /* an index into the targets of the sequence's epoch */
    enum rc_source source;
    size_t at;     /* a byte offset into this origin's slot there */
    size_t count;  /* 0 means 1, as does any number for a call of one element */
    size_t stride; /* if it is over 1, the target has a vector type that is freed after the call */
    const MPI_Datatype
        *vector;            /* in place of that type, one of the same shape that the test keeps */
    const struct rc_op *op; /* NULL means MPI_SUM */
    const struct rc_type *type; /* NULL means int32 */
};

/* A target's memory has a slot for each origin of the epoch, so that no two origins conflict. */
struct rc_sequence {
    struct rc_epoch epoch;
    size_t slot_bytes;
    uint64_t seed;
    uint64_t generated; /* the number of values so far */
    uint64_t calls;
    unsigned char *shadow; /* what this origin's slot at each target should hold */

    /* The pending operations, which are those since rc_sequence_check_pending, and their buffers.
     */
    size_t pending;
    size_t capacity;
    struct rc_pending_operation *operations;
    MPI_Request *requests;
    size_t used;
    unsigned char *origin;
    unsigned char *compare;
    unsigned char *result;
    unsigned char *expected;
};

/* The window memory that each rank needs. */
size_t rc_sequence_bytes(size_t slot_bytes, int targets);

/* For preconditions: with every rank a target, the windows grow as the square of the ranks. */
const char *rc_needs_room_for_slots(const struct rc_case *c, size_t slot_bytes);

/* Collective, outside the epoch. Fills the slots with int32 values. Pending calls can move twice as
 * many bytes as the slots hold. */
struct rc_sequence rc_sequence_open(struct rc_epoch epoch, size_t slot_bytes, uint64_t seed);
/* Likewise, for the case's epoch on a borrowed window. */
struct rc_sequence rc_sequence_of(const struct rc_case *c, size_t slot_bytes);
/* Collective, outside the epoch: checks the pending operations and the windows, and frees. */
void rc_sequence_close(struct rc_sequence *sequence);

/* Gives the step's elements new values of its type, which rc_sequence_publish has the owners store.
 * That is collective, outside the epoch. */
void rc_sequence_renew(struct rc_sequence *sequence, struct rc_step step);
void rc_sequence_publish(const struct rc_sequence *sequence);

/* Makes the call. The caller keeps conflicting calls apart. */
void rc_sequence_issue(struct rc_sequence *sequence, struct rc_step step);

/* One call of each kind that takes no request, in the first RC_MIX_BYTES of the slot. Each round
 * gives a call the offset that another had in the round before. */
enum { RC_MIX_BYTES = 96 };
void rc_sequence_mix(struct rc_sequence *sequence, int target, uint64_t round);
/* States the traits of the calls of a mix, adding these words to each. Another action can follow
 * after " + ". */
void rc_state_mix(struct rc_traits *traits, const char *words);

/* For calls that are locally complete: checks what they fetched, and overwrites their origins. The
 * last form takes all calls, and waits for any requests that are left. */
void rc_sequence_check_call(struct rc_sequence *sequence, size_t index);
void rc_sequence_check_calls_to(struct rc_sequence *sequence, int target);
void rc_sequence_check_pending(struct rc_sequence *sequence);

/* Collective. The owners compare their memory with the shadows: all of it between epochs, or
 * inside a passive one the slot that the origins have just flushed. */
void rc_sequence_check_windows(const struct rc_sequence *sequence);
void rc_sequence_check_flushed(const struct rc_sequence *sequence, int target);

#endif
