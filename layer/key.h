/* Decides which calls that move data share a record, and gives the traits that they have in common.
 */
#ifndef LAYER_KEY_H
#define LAYER_KEY_H

#include "layer/access.h"
#include "layer/window.h"
#include "support/api/action.h"

enum relation { PEER, SELF, NOBODY };

/* Calls with equal keys share a record. The size counts only by its order of magnitude, so that a
 * program with ever new sizes does not fill the file. */
struct key {
    const char *call;
    const void *caller;
    const struct rc_type *element;
    const char *layouts[RC_SIDE_COUNT];
    uint64_t op;
    struct setting setting;
    uint8_t scattered; /* a bit for each side */
    uint8_t shifted;
    uint8_t repeated;
    uint8_t relation;
    uint8_t to_first_rank;
    uint8_t magnitude;
    uint8_t is_empty_type;
    uint8_t roomy; /* a bit for each side */
};

/* The text holds until the next call. */
const char *key_traits(const struct key *key, const struct rc_action *action, MPI_Op op);

/* "call=accumulate op=sum", as a generated program has it. The text holds until the next call. */
const char *key_step_words(const char *function, const struct access *access);

#endif
