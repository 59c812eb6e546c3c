/* One call on int32 elements from each rank to its target, in steps. Where a transfer does all by
 * itself, here the test can supply the buffers and datatypes, make the call, and do other things
 * in between. Accumulates add, and swaps succeed. */
#ifndef RC_EXCHANGE_H
#define RC_EXCHANGE_H

#include "support/api/action.h"

struct rc_exchange {
    const struct rc_case *c;
    const struct rc_call *call;
    struct rc_epoch epoch;
    uint64_t seed;
    size_t count;  /* the elements that move */
    size_t span;   /* the elements of each buffer and of the target, moved or not */
    size_t offset; /* of the target in the window, in bytes */
    /* The index in its buffer of the element that moves as number i. NULL means i. */
    size_t (*place)(const struct rc_case *c, enum rc_side_index side, size_t i);

    /* Those that the test leaves NULL are allocated. */
    void *origin;
    void *result;
    void *compare;
    void *allocated[3];
};

#define RC_INTS(count) ((size_t)(count) * sizeof(int32_t))

/* The elements of the case's amount, or of the first amount; 1 if its call takes no more. */
size_t rc_exchange_count(const struct rc_case *c);

/* The exchange with the case's call, sync, target and amount. Its members may then be changed. */
struct rc_exchange rc_exchange_of(const struct rc_case *c, const struct rc_window *window);
/* Makes it one with another call, on `count` elements if that takes more than one. */
void rc_exchange_change(struct rc_exchange *x, const struct rc_call *call, size_t count);

/* Before the epoch: fills the buffers and this rank's window. */
void rc_exchange_fill(struct rc_exchange *x);
/* The arguments of the call, with plain elements on every side. */
struct rc_operation rc_exchange_operation(const struct rc_exchange *x);
/* Makes that call, and waits for its request if it has one. */
void rc_exchange_call(const struct rc_exchange *x);
/* Once the call is locally complete. */
void rc_exchange_check_local(const struct rc_exchange *x);
/* After the epoch: checks the buffers and this rank's window, and frees what was allocated. */
void rc_exchange_finish(struct rc_exchange *x);

/* Collective: the call in an epoch of its own, and rc_exchange_finish. */
void rc_exchange_run(struct rc_exchange *x, const struct rc_operation *operation);

#endif
