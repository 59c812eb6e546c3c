/* One kind of RMA call in its window and epoch, and the traits that follow from it. Fixed cases and
 * generated programs are both described through this, so they share one vocabulary. */
#ifndef RC_ACTION_H
#define RC_ACTION_H

#include "support/api/description.h"
#include "support/api/transfer.h"

/* How the elements of one buffer lie. */
struct rc_outline {
    const struct rc_layout *layout; /* NULL for plain elements */
    size_t pieces;                  /* contiguous runs, in the order of the elements */
    size_t shortest;                /* the elements of the shortest run */
    bool repeated;                  /* the call has a count above 1 */
    bool shifted;                   /* the lowest element is not at the address that MPI is given */
};

/* `place` tells where element i lies, in elements from that address. */
struct rc_outline rc_outline_of(const struct rc_layout *layout, size_t count,
                                ptrdiff_t (*place)(size_t i, const void *context),
                                const void *context);

enum { RC_MAX_LENGTHS = 6 };

struct rc_action {
    const struct rc_call *call;
    const struct rc_op *op;
    const struct rc_type *type;
    size_t lengths[RC_MAX_LENGTHS]; /* the numbers of elements that the call is made with */
    size_t length_count;
    struct rc_outline sides[RC_SIDE_COUNT];
    const char *finish; /* what completes the call before its buffers are used again */
};

void rc_describe_sync(struct rc_traits *traits, const struct rc_sync *sync);
void rc_describe_type(struct rc_traits *traits, const struct rc_type *type);
void rc_describe_action(struct rc_traits *traits, const struct rc_action *action);

/* For runners: the case's own transfer, changed by what is stated. */
void rc_describe_case(struct rc_traits *traits, const struct rc_claim *claim,
                      const struct rc_case *c, const char *stated);

#endif
