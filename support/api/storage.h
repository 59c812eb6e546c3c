/* The kinds of memory that a program can hand to MPI. */
#ifndef RC_STORAGE_H
#define RC_STORAGE_H

#include "support/api/window.h"

enum { RC_MAX_STORAGE = 96 << 10 };

/* Declare this as a local variable: the kind of storage that lies on the stack is inside it. */
struct rc_storage {
    const struct rc_storage_kind *kind;
    unsigned char *memory;
    size_t bytes;
    void *block; /* the allocation or mapping behind `memory` */
    size_t mapped;
    struct rc_window owning_window;
    _Alignas(16) unsigned char stack[RC_MAX_STORAGE];
};

struct rc_storage_kind {
    const char *name;
    /* Returns room for `bytes`, aligned to 16 if they are a multiple of that. */
    unsigned char *(*obtain)(struct rc_storage *storage, size_t bytes);
    void (*release)(struct rc_storage *storage);
    bool bare;      /* it has no guard bytes, since the case is about what lies next to it */
    bool odd;       /* its address is odd */
    bool read_only; /* it cannot be written after rc_storage_seal */
};
extern const struct rc_storage_kind rc_storage_kinds[17];

/* Collective over MPI_COMM_WORLD. Only one can be open at a time. */
void rc_storage_open(struct rc_storage *storage, const struct rc_storage_kind *kind, size_t bytes);
/* Call after the last store to the memory. A kind that is read-only becomes so now. */
void rc_storage_seal(const struct rc_storage *storage);
/* Collective. `role` names it in a failure. */
void rc_storage_close(struct rc_storage *storage, const char *role);

#endif
