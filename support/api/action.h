/* One kind of RMA call, and the traits that follow from it. Fixed cases, generated programs and the
 * calls of a user's program are all described through this, so one entry matches all three. */
#ifndef RC_ACTION_H
#define RC_ACTION_H

#include "support/api/description.h"
#include "support/api/transfer.h"

/* How the elements of one buffer lie. */
struct rc_outline {
    const char *layout; /* its name; NULL for plain elements */
    size_t pieces;      /* contiguous runs, in the order of the elements */
    size_t shortest;    /* the elements of the shortest run */
    bool repeated;      /* the call has a count above 1 */
    bool shifted;       /* the lowest element is not at the address that MPI is given */
};

/* `offset_of` tells where element i lies, in elements from that address. */
struct rc_outline rc_outline_of(const struct rc_layout *layout, size_t count,
                                ptrdiff_t (*offset_of)(size_t i, const void *context),
                                const void *context);

enum { RC_MAX_LENGTHS = 6 };

struct rc_action {
    const struct rc_call *call;
    const char *op;
    const struct rc_type *type;     /* NULL if there are several, or it is none of the suite's */
    size_t lengths[RC_MAX_LENGTHS]; /* the numbers of elements that the call is made with */
    size_t length_count;
    struct rc_outline sides[RC_SIDE_COUNT];
    const char *finish; /* what completes the call before its buffers are used again, or NULL */
};

/* The traits that are numbers, for one length of a call. */
struct rc_sizes {
    size_t elements;
    size_t bytes;
    size_t piece;
    size_t pieces;
    bool is_long; /* only then does it have a remainder */
    size_t remainder;
    size_t messages; /* that a transport may need for it */
};

struct rc_sizes rc_sizes_of(const struct rc_action *action, size_t elements);

/* A call is `queued` if the calls under way come to this many messages. Some transports have room
 * for only 64, and headers and acknowledgements take up part of that. */
enum { RC_QUEUE_MESSAGES = 32 };
size_t rc_messages_for(size_t parts, size_t bytes);

/* `asserts` has bits such as MPI_MODE_NOCHECK. */
void rc_describe_asserts(struct rc_traits *traits, int asserts);
void rc_describe_sync(struct rc_traits *traits, const struct rc_sync *sync);
void rc_describe_action(struct rc_traits *traits, const struct rc_action *action);

/* For runners: the case's own transfer, changed by what is stated. */
void rc_describe_case(struct rc_traits *traits, const struct rc_claim *claim,
                      const struct rc_case *c, const char *stated);

#endif
