/* The info hints of windows, and what a program gives up by passing each. Besides the standard's,
 * there are those that libraries define for themselves. Any other library must ignore these. */
#ifndef RC_HINTS_H
#define RC_HINTS_H

#include "support/api/window.h"

/* What a hint can give up. */
enum {
    RC_READ_AFTER_READ = 1 << 0,
    RC_READ_AFTER_WRITE = 1 << 1,
    RC_WRITE_AFTER_READ = 1 << 2,
    RC_WRITE_AFTER_WRITE = 1 << 3,
    RC_ALL_ORDERS = (1 << 4) - 1,
    RC_UNEQUAL_SIZES = 1 << 4,
    RC_UNEQUAL_UNITS = 1 << 5,
    RC_LOCKS = 1 << 6,
    RC_NO_OP_BESIDE_OTHERS = 1 << 7,
    RC_LONG_ACCUMULATES = 1 << 8, /* those of more than one element */
    RC_UNLISTED_OPS = 1 << 9,     /* the hint's text is followed by a list of operators */
};

struct rc_hint {
    const char *name;
    const char *text; /* as rc_info_from takes it */
    unsigned gives_up;
    bool unanimous;         /* all ranks must give it alike */
    const char *withdrawal; /* the key with its default value, if that can be set again later */
};

/* The first row is no hint at all. It is followed by the hints that choose how an operator is
 * applied, and then by the others that bear on racing accumulates. */
enum { RC_OPERATOR_HINTS = 3, RC_ATOMIC_HINTS = 6, RC_HINT_COUNT = 24 };
extern const struct rc_hint rc_hints[RC_HINT_COUNT];

/* No hint and those for racing accumulates, for a test whose `struct parameters` has a `hint`. */
#define RC_ATOMIC_HINT_AXIS                                                      \
    RC_AXIS_OF("hint", struct parameters, hint, RC_PARAM_OFFSET(hint), rc_hints, \
               1 + RC_ATOMIC_HINTS, true)

struct rc_hint_text {
    char text[256];
};

/* `ops` names all operators that the program uses on the window, like "sum,no_op". The name of
 * compare-and-swap is "cswap". */
struct rc_hint_text rc_hint_text(const struct rc_hint *hint, const char *ops);

/* Collective. */
void rc_window_set_hints(const struct rc_window *window, const char *hints);

/* What MPI_Win_get_info gives for the key, or "" if it leaves the key out. */
struct rc_hint_value {
    char text[MPI_MAX_INFO_VAL + 1];
};
struct rc_hint_value rc_window_reported(const struct rc_window *window, const char *key);

#endif
