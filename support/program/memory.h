/* Memory of each kind that a program can name, between guard bytes. */
#ifndef FZ_MEMORY_H
#define FZ_MEMORY_H

#include "support/api/buffer.h"
#include "support/program/program.h"

/* A window, and the origin and result buffers of a step, each have a slot of their own. */
enum { FZ_WINDOW_SLOTS, FZ_ORIGIN_SLOTS, FZ_RESULT_SLOTS, FZ_SLOT_KINDS };

struct fz_slots {
    _Alignas(
        16) unsigned char bytes[FZ_SLOT_KINDS][FZ_MAX_ITEMS][FZ_SLOT_BYTES + 3 * RC_GUARD_BYTES];
};

struct fz_memory {
    unsigned kind; /* as fz_true_memory gives it; FZ_USUAL is the heap */
    size_t bytes;
    size_t skew;
    unsigned char *start;
};

/* Sets `start`. `stack` lies in a frame that outlasts the memory. */
void fz_memory_obtain(struct fz_memory *memory, struct fz_slots *stack, unsigned slot_kind,
                      unsigned item);
/* Checks the guards first. `role` names the memory in a failure. */
void fz_memory_release(const struct fz_memory *memory, const char *role);

#endif
