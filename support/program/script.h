/* The order in which a program does things, as a series of events. The interpreter and the writer
 * of C both handle these events, so that a reproducer does what the interpreter did. */
#ifndef FZ_SCRIPT_H
#define FZ_SCRIPT_H

#include "support/program/program.h"

enum fz_event {
    /* Of a window. */
    FZ_MAKE_WINDOW, /* and fill it */
    FZ_FREE_WINDOW, /* after checking it */

    /* Of an epoch. */
    FZ_REATTACH,
    FZ_OPEN,
    FZ_CLOSE,
    FZ_SYNC_BARRIER, /* a barrier, before and after a passive epoch */
    FZ_INSPECT,

    /* Of a step, on its origin. */
    FZ_PREPARE,
    FZ_ISSUE,
    FZ_FINISH,
    FZ_AWAIT, /* its requests */
    FZ_CHECK, /* its buffers, which are then reused */
    FZ_RELEASE,

    /* Of a step, on all ranks. */
    FZ_START_TRAFFIC,
    FZ_END_TRAFFIC,

    /* Around all phases, with the index 0. */
    FZ_BEGIN_PHASES,
    FZ_END_PHASES,
    FZ_EVENT_COUNT
};

typedef void fz_event_handler(void *context, enum fz_event event, unsigned index);

void fz_follow(const struct fz_program *program, fz_event_handler *act, void *context);

/* Whether the owner checks the region when the epoch is inspected. */
bool fz_is_inspected(const struct fz_program *program, unsigned epoch, unsigned region);

#endif
